package main

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"vidimus/evidence"
	"vidimus/signing"
	"vidimus/signing/verify"
)

// checkRendered says why a file cannot stand for the PDF of doc. A name or a date proves nothing, so it reads the seal.
func checkRendered(path string, doc *evidence.Document, sealer signing.Status) error {
	content, err := readPDF(path)
	if err != nil {
		return err
	}
	report := verify.New(nil, nil).Verify(content, time.Now()) // no root is needed to recognise our own certificate
	if !report.Whole {
		return errors.New("it is not sealed, or was changed since")
	}
	switch facts, err := report.Facts(); {
	case err != nil || !bytes.Equal(facts, doc.JSON):
		return errors.New("it was made from another document, or another version of this one")
	case report.Signer.Certificate != sealer.Certificate:
		return errors.New("it was sealed with another certificate")
	case report.Level != sealer.Level && report.Level != signing.LevelLTA: // as extend leaves it
		return fmt.Errorf("it is sealed at level %s, not %s", report.Level, sealer.Level)
	}
	return nil
}
