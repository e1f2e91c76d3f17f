package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"vidimus/signing/verify"
)

type verifyCommand struct {
	Files    []string `arg:"" name:"file" help:"The PDFs to check."`
	Trust    []string `sep:"none" placeholder:"FILE" help:"Root certificates to trust, such as the issuer's ca.pem. Repeatable."`
	TrustTSA []string `name:"trust-tsa" sep:"none" placeholder:"FILE" help:"Root certificates to trust for timestamps, but not for seals. Repeatable."`
	JSON     bool     `help:"Print one JSON object a line, for each file."`
	Extract  string   `placeholder:"DIR" help:"Write evidence.json and the other embedded files into DIR; for several PDFs, into DIR/NAME.pdf.files. Those of a PDF that is not valid go into not-valid there."`
}

func (verifyCommand) Help() string {
	return `Says whether each file is intact and whole, who sealed it, whether they are trusted, when, on whose clock, at what level, and what is known of revocation. It uses no network, and trusts only the roots that you give it. The exit status is 0 only when every file is intact, whole and trusted.

Examples:

	vidimus verify --trust ca.pem evidence.pdf
	vidimus verify --trust ca.pem --trust-tsa tsa-root.pem --json archive/*.pdf
	vidimus verify --trust ca.pem --extract facts evidence.pdf`
}

// fileReport is a line of the JSON output.
type fileReport struct {
	File string `json:"file"`
	verify.Report
	Extracted    []string `json:"extracted,omitzero"`
	ExtractError string   `json:"extract_error,omitzero"`
}

func (c verifyCommand) Run(ctx context.Context) error {
	if err := c.checkFolders(); err != nil {
		return err
	}
	roots, rootsErr := readCertificates(c.Trust)
	tsaRoots, err := readCertificates(c.TrustTSA)
	if err := errors.Join(rootsErr, err); err != nil {
		return err
	}
	verifier := verify.New(roots, tsaRoots)
	failed, err := forEachFile(ctx, c.Files, 2*runtime.GOMAXPROCS(0), func(path string) outcome {
		report := c.check(verifier, path)
		return outcome{text: c.format(report), failed: !report.Valid || report.ExtractError != ""}
	})
	switch {
	case err != nil || failed == 0:
		return err
	case len(roots) == 0:
		return errors.New("no file can be valid while no root is trusted: give the issuer's ca.pem with --trust")
	}
	return fmt.Errorf("%d of %d did not pass", failed, len(c.Files))
}

func (c verifyCommand) check(verifier *verify.Verifier, path string) fileReport {
	pdf, err := readPDF(path)
	if err != nil {
		return fileReport{File: path, Report: verify.Unreadable(err)}
	}
	report := fileReport{File: path, Report: verifier.Verify(pdf, time.Now())}
	if c.Extract == "" {
		return report
	}
	if report.Extracted, err = report.Extract(c.folderFor(path)); err != nil {
		report.ExtractError = err.Error()
	}
	return report
}

func (c verifyCommand) format(report fileReport) string {
	if c.JSON {
		line, err := json.Marshal(report)
		if err != nil { // only a year past 9999 can cause this
			line, _ = json.Marshal(fileReport{File: report.File, Report: verify.Unreadable(err)})
		}
		return string(line) + "\n"
	}
	var text strings.Builder
	text.WriteString(report.Words(report.File))
	for _, path := range report.Extracted {
		text.WriteString(verify.Line("Extracted", path))
	}
	if report.ExtractError != "" {
		text.WriteString(verify.Line("Problem", report.ExtractError))
	}
	return text.String()
}

func (c verifyCommand) folderFor(path string) string {
	if len(c.Files) == 1 {
		return c.Extract
	}
	return filepath.Join(c.Extract, filepath.Base(path)+".files")
}

// checkFolders keeps the files of two PDFs from being mixed.
func (c verifyCommand) checkFolders() error {
	owners := map[string]string{}
	for _, path := range c.Files {
		folder := c.folderFor(path)
		if other, taken := owners[folder]; taken && c.Extract != "" {
			return usageError{fmt.Errorf("%s and %s would both be extracted into %s: extract them one at a time", other, path, folder)}
		}
		owners[folder] = path
	}
	return nil
}
