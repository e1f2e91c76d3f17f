package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"vidimus/internal/durable"
	"vidimus/signing"
)

// extendAtOnce is modest because public timestamp servers limit their rate.
const extendAtOnce = 8

type extendCommand struct {
	Files []string `arg:"" name:"file" help:"The sealed PDFs. Each is replaced by its extended form, which begins with the same bytes."`
	tsaFlag
	Cert []string `group:"Signing" sep:"none" placeholder:"FILE" help:"Certificates of issuers that the files lack and that cannot be downloaded. Repeatable."`
}

func (extendCommand) Help() string {
	return `Adds fresh validation data and a new document timestamp, which brings a file to B-LTA. Do it again before the date that it prints, and the archive outlives its certificates. It needs no signing key.

Examples:

	vidimus extend --tsa https://tsa.example.com/ evidence.pdf
	vidimus extend --tsa https://tsa.example.com/ --tsa https://backup.example.com/ archive/*.pdf`
}

func (c extendCommand) Run(ctx context.Context) error {
	known, err := readCertificates(c.Cert)
	if err != nil {
		return err
	}
	extender, err := signing.NewExtender(c.TSA, c.TSAPolicy, known)
	if err != nil {
		return usageError{err}
	}
	failed, err := forEachFile(ctx, c.Files, extendAtOnce, func(path string) outcome {
		extended, err := extendFile(ctx, extender, path)
		if err != nil {
			return outcome{text: fmt.Sprintf("%s: NOT extended: %v\n", path, err), failed: true}
		}
		text := fmt.Sprintf("%s: timestamped at %s; extend it again before %s\n",
			path, extended.StampedAt.Format(time.RFC3339), extended.RenewBy.Format(time.DateOnly))
		for _, warning := range extended.Warnings {
			text += "  Warning: " + warning + "\n"
		}
		return outcome{text: text}
	})
	if err == nil && failed > 0 {
		return fmt.Errorf("%d of %d were left as they were", failed, len(c.Files))
	}
	return err
}

func extendFile(ctx context.Context, extender *signing.Extender, path string) (signing.Extended, error) {
	// Replacing a link would leave the file that it points to as it was.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return signing.Extended{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return signing.Extended{}, err
	}
	pdf, err := readPDF(path)
	if err != nil {
		return signing.Extended{}, err
	}
	extended, err := extender.Extend(ctx, pdf)
	if err != nil {
		return signing.Extended{}, err
	}
	return extended, durable.WriteFile(path, extended.PDF, info.Mode().Perm())
}
