package signing

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"vidimus/internal/pdffile"
	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/revocation"
)

// validationData is what a verifier will need when the authorities' servers are gone. Each item is in DER.
type validationData struct {
	certs, responses, lists [][]byte
	revoked                 error     // the first revocation among them
	newest                  time.Time // when the latest proof was made

	after    time.Time // if set, gather tries for proofs that are dated after it
	outdated error     // tells of the proof that is not, and whose successor comes last
	retryAt  time.Time // when that is due
}

// gather adds a certificate's chain, and a proof for each of its certificates that can have one.
func (v *validationData) gather(ctx context.Context, from *revocation.Authorities, leaf *x509.Certificate, known []*x509.Certificate) error {
	certs, err := from.Chain(ctx, leaf, known)
	if err != nil {
		return err
	}
	v.certs = append(v.certs, leaf.Raw)
	var failures []error
	for i, issuer := range certs[1:] {
		v.certs = append(v.certs, issuer.Raw)
		responder, err := v.prove(ctx, from, certs[i], issuer)
		if responder != nil {
			v.certs = append(v.certs, responder.Raw)
			if !revocation.IsExempt(responder) {
				_, err = v.prove(ctx, from, responder, issuer)
			}
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// prove adds a certificate's proof, and returns who signed that if its issuer did not.
func (v *validationData) prove(ctx context.Context, from *revocation.Authorities, cert, issuer *x509.Certificate) (*x509.Certificate, error) {
	// Authorities stop answering for a certificate once it has expired.
	if !revocation.HasSource(cert) || time.Now().After(cert.NotAfter) {
		return nil, nil
	}
	proof, err := from.ProofAfter(ctx, cert, issuer, v.after)
	if err != nil {
		return nil, err
	}
	if proof.Revoked && v.revoked == nil {
		v.revoked = &revocation.RevokedError{Cert: cert, At: proof.RevokedAt, AsOf: proof.ThisUpdate}
	}
	if !proof.Revoked && !proof.ThisUpdate.After(v.after) && proof.CurrentUntil().After(v.retryAt) {
		v.retryAt = proof.CurrentUntil()
		v.outdated = fmt.Errorf("the revocation data for %q is not younger than the timestamp, as the strictest validators want: "+
			"extend the file again after %s, when its issuer will have newer", chain.Name(cert), v.retryAt.UTC().Format(time.RFC3339))
	}
	if proof.ThisUpdate.After(v.newest) {
		v.newest = proof.ThisUpdate
	}
	if proof.IsOCSP {
		v.responses = append(v.responses, proof.Raw)
	} else {
		v.lists = append(v.lists, proof.Raw)
	}
	return proof.Responder, nil
}

// appendTo adds to a file's Document Security Store (ETSI EN 319 142-1, 5.4) whatever that lacks.
func (v *validationData) appendTo(pdf []byte) ([]byte, error) {
	file, err := pdffile.Open(pdf)
	if err != nil {
		return nil, err
	}
	catalog := file.Catalog()
	store := catalog.Get("DSS")
	update := file.Update(updateSize)
	var entries []pdffile.Entry
	for _, part := range []struct {
		key   string
		items [][]byte
	}{{"Certs", v.certs}, {"OCSPs", v.responses}, {"CRLs", v.lists}} {
		list := store.Get(part.key)
		var present, added [][]byte
		for _, item := range list.Items() {
			present = append(present, item.Resolve().Data())
		}
		for _, item := range part.items {
			if !slices.ContainsFunc(present, func(other []byte) bool { return bytes.Equal(item, other) }) {
				present, added = append(present, item), append(added, update.AddStream(item))
			}
		}
		if added != nil {
			entries = append(entries, pdffile.Entry{Key: part.key, Value: list.Appended(added...)})
		}
	}
	if entries == nil {
		return pdf, file.Err()
	}
	update.Put(catalog.Number, catalog.With(pdffile.Entry{Key: "DSS", Value: update.Add(store.With(entries...))}))
	return update.Finish(), file.Err()
}
