package main

import (
	"context"
	"crypto/x509"
	"fmt"
	"os"

	"vidimus/signing/identity"
)

// maxPDFBytes is far above what the service can issue.
const maxPDFBytes = 1 << 30

// outcome is what there is to say about one of a command's files.
type outcome struct {
	text   string
	failed bool
}

// forEachFile works on several files at once, prints the outcomes in the order of the files, and counts the failures.
func forEachFile(ctx context.Context, paths []string, atOnce int, work func(path string) outcome) (failed int, err error) {
	pending := make(chan chan outcome, atOnce-1)
	go func() {
		defer close(pending)
		for _, path := range paths {
			if ctx.Err() != nil {
				return
			}
			done := make(chan outcome, 1)
			pending <- done
			go func() { done <- work(path) }()
		}
	}()
	for done := range pending {
		result := <-done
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
	case info.Size() > maxPDFBytes:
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
