package main

import (
	"context"
	"crypto/x509"
	"fmt"
	"os"

	"vidimus/internal/parallel"
	"vidimus/ledger/export"
	"vidimus/signing/identity"
)

// outcome is what there is to say about one of a command's files.
type outcome struct {
	text   string
	failed bool
}

// forEachFile works on several files at once, prints the outcomes in the order of the files, and counts the failures.
func forEachFile[File any](ctx context.Context, files []File, atOnce int, work func(File) outcome) (failed int, err error) {
	untilStopped := func(yield func(File) bool) {
		for _, file := range files {
			if ctx.Err() != nil || !yield(file) {
				return
			}
		}
	}
	for result := range parallel.Map(untilStopped, atOnce, work) {
		if _, printErr := fmt.Print(result.text); printErr != nil {
			err = printErr
		}
		if result.failed {
			failed++
		}
	}
	if ctx.Err() != nil {
		return failed, context.Cause(ctx)
	}
	return failed, err
}

// readPDF refuses what reading would never finish, such as a device.
func readPDF(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > export.MaxPDFBytes:
		return nil, fmt.Errorf("%s is larger than the limit of 1 GiB", path)
	}
	return os.ReadFile(path)
}

func readCertificates(paths []string) (all []*x509.Certificate, err error) {
	for _, path := range paths {
		if path == "" { // a variable that is set, but to nothing
			continue
		}
		certs, err := identity.ReadCertificates(path)
		if err != nil {
			return nil, err
		}
		all = append(all, certs...)
	}
	return all, nil
}
