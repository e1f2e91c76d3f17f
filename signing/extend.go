package signing

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/sealed"
)

// Extender brings sealed files to B-LTA, and renews those that are. It needs no key, and is safe for concurrent use.
type Extender struct {
	longTermUpdater
	known []*x509.Certificate
}

// Extended is a file with a new document timestamp.
type Extended struct {
	PDF       []byte
	StampedAt time.Time
	// RenewBy is when the new timestamp's certificate expires. The file should be extended again before then.
	RenewBy  time.Time
	Warnings []string
}

// NewExtender takes timestamp servers in order of preference, the policy to ask them for if any, and any issuers'
// certificates that the files may lack.
func NewExtender(tsas []string, policy string, known []*x509.Certificate) (*Extender, error) {
	if len(tsas) == 0 {
		return nil, errors.New("extending needs a timestamp server: give --tsa URL")
	}
	updater, err := newLongTermUpdater(tsas, policy)
	return &Extender{longTermUpdater: updater, known: known}, err
}

// Extend appends fresh validation data and a document timestamp to a file that is intact and whole.
func (e *Extender) Extend(ctx context.Context, pdf []byte) (Extended, error) {
	doc, err := readWhole(pdf)
	if err != nil {
		return Extended{}, err
	}
	extended, err := e.extend(ctx, pdf, doc)
	if err == nil && len(doc.Timestamps) == 0 {
		// That timestamp dates the seal. Only a second can cover validation data that is younger.
		warnings := extended.Warnings
		extended, err = e.Extend(ctx, extended.PDF)
		extended.Warnings = slices.Compact(append(warnings, extended.Warnings...))
		return extended, err
	}
	if err != nil {
		return Extended{}, err
	}
	// The result replaces what may be the only copy.
	if _, err := readWhole(extended.PDF); err != nil {
		return Extended{}, fmt.Errorf("the extended file would not verify: %w", err)
	}
	return extended, nil
}

func (e *Extender) extend(ctx context.Context, pdf []byte, doc *sealed.Document) (Extended, error) {
	known := slices.Concat(doc.Certificates(), e.known)
	data, warnings, err := e.gatherAll(ctx, doc, known)
	if err != nil {
		return Extended{}, err
	}
	if pdf, err = data.appendTo(pdf); err != nil {
		return Extended{}, err
	}
	pdf, token, err := e.stampDocument(ctx, pdf, &cms.Digests{}, nil, known)
	if err != nil {
		return Extended{}, err
	}
	return Extended{PDF: pdf, StampedAt: token.Time, RenewBy: token.Signer.NotAfter, Warnings: warnings}, nil
}

func readWhole(pdf []byte) (*sealed.Document, error) {
	doc, fault := sealed.Read(pdf)
	if fault != nil {
		return nil, fault
	}
	if len(doc.Problems) > 0 {
		return nil, doc.Problems[0]
	}
	return doc, nil
}

// gatherAll collects validation data for the seal and every timestamp. Only data from after a certificate's use shows that
// it was not revoked by then: a freshness of 0 in ETSI EN 319 102-1, 5.2.5.4. The seal's first timestamp dates its use.
func (e *Extender) gatherAll(ctx context.Context, doc *sealed.Document, known []*x509.Certificate) (data validationData, warnings []string, err error) {
	signers, archived := []*x509.Certificate{doc.Seal.Signer}, false
	for _, stamp := range doc.Timestamps {
		signers, archived = append(signers, stamp.Signer), stamp.CoversStore
	}
	for i, signer := range signers {
		if len(doc.Timestamps) > 0 {
			data.after = doc.Timestamps[max(0, i-1)].Time
		}
		err := data.gather(ctx, e.authorities, signer, known)
		// An archived file has the data for all but its last timestamp, so an authority that has closed since is no obstacle.
		if err != nil && (!archived || i == len(signers)-1) {
			return data, nil, err
		} else if err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	if last := signers[len(signers)-1]; time.Now().After(last.NotAfter) {
		warnings = append(warnings, fmt.Sprintf("the file's newest certificate expired on %s, and a timestamp made since cannot vouch for it",
			last.NotAfter.Format(time.DateOnly)))
	}
	for _, warning := range []error{data.revoked, data.outdated} {
		if warning != nil {
			warnings = append(warnings, warning.Error())
		}
	}
	return data, warnings, nil
}
