package signing

import (
	"bytes"
	"context"
	"crypto"
	"crypto/x509"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"vidimus/internal/pdffile"
	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/revocation"
	"vidimus/signing/internal/tsa"
)

// longTermUpdater adds what lets a seal outlive its certificates. It needs no key.
type longTermUpdater struct {
	tsa         *tsa.Client
	authorities *revocation.Authorities
	checkedTSAs *sync.Map // has the fingerprints of the certificates that have passed checkTSA
}

func newLongTermUpdater(tsas []string, policy string) (longTermUpdater, error) {
	client, err := tsa.New(tsas, policy)
	return longTermUpdater{tsa: client, authorities: revocation.NewAuthorities(), checkedTSAs: &sync.Map{}}, err
}

// gatherFor adds the validation data of a timestamp's authority, which must not be revoked.
func (u longTermUpdater) gatherFor(ctx context.Context, data *validationData, token *cms.Token, known []*x509.Certificate) error {
	err := data.gather(ctx, u.authorities, token.Signer, slices.Concat(token.Certificates, known))
	if err == nil {
		err = data.revoked
	}
	if err != nil {
		return fmt.Errorf("the timestamp server's chain: %w", err)
	}
	return nil
}

// requireValidationData passes over a timestamp server that is revoked, whose chain would not verify, or whose
// validation data cannot be had.
func (u longTermUpdater) requireValidationData(ctx context.Context, known []*x509.Certificate) tsa.Vet {
	return func(token *cms.Token) error {
		fingerprint := chain.Fingerprint(token.Signer)
		if _, checked := u.checkedTSAs.Load(fingerprint); !checked {
			if err := u.checkTSA(ctx, token, known); err != nil {
				return err
			}
			u.checkedTSAs.Store(fingerprint, true)
		}
		return u.gatherFor(ctx, &validationData{}, token, known)
	}
}

// stampDocument appends a document timestamp. If its authority is another than proven, whose validation data the file
// has, that authority's data follows it.
func (u longTermUpdater) stampDocument(ctx context.Context, pdf []byte, digests *cms.Digests, proven *x509.Certificate, known []*x509.Certificate) ([]byte, *cms.Token, error) {
	var token *cms.Token
	pdf, err := retryIfNoRoom(func() ([]byte, error) {
		unsigned, err := appendTimestampField(pdf, u.tsa.Room())
		if err != nil {
			return nil, err
		}
		if token, err = u.tsa.Stamp(ctx, crypto.SHA256, unsigned.digest(digests, crypto.SHA256), u.requireValidationData(ctx, known)); err != nil {
			return nil, err
		}
		return unsigned.fill(token.Raw)
	})
	if err != nil || token.Signer.Equal(proven) {
		return pdf, token, err
	}
	var data validationData
	if err := u.gatherFor(ctx, &data, token, known); err != nil {
		return nil, nil, err
	}
	pdf, err = data.appendTo(pdf)
	return pdf, token, err
}

// appendTimestampField appends a document timestamp (ETSI EN 319 142-1, 5.4.3) whose token is still to be filled in.
// pdfsign cannot do this part: it would fetch the token itself, and drop the form's other entries.
func appendTimestampField(pdf []byte, room int) (placeholder, error) {
	file, err := pdffile.Open(pdf)
	if err != nil {
		return placeholder{}, err
	}
	catalog := file.Catalog()
	form := catalog.Get("AcroForm")
	update := file.Update(hex.EncodedLen(room) + len(catalog.Raw) + updateSize)

	stamp := update.New()
	update.Raw("<</Type/DocTimeStamp/Filter/Adobe.PPKLite/SubFilter/ETSI.RFC3161")
	place := endSignature(update, room)
	// The object's number makes the field's name unique.
	field := update.Add(fmt.Appendf(nil, "<</Type/Annot/Subtype/Widget/Rect[0 0 0 0]/F 132/FT/Sig/T(Timestamp %d)/TU(Timestamp)/V %d 0 R/P %d 0 R>>",
		update.Next(), stamp, firstPage(catalog).Number))
	entries := []pdffile.Entry{{Key: "AcroForm", Value: form.With(pdffile.Entry{Key: "Fields", Value: form.Get("Fields").Appended(field)})}}
	// No extension may build on a later version than the file's, and PDF 2.0 needs none.
	if bytes.HasPrefix(pdf, []byte("%PDF-1.7")) && catalog.Get("Extensions").Get("ESIC").Get("ExtensionLevel").Int() < extensionLevel {
		entries = append(entries, declarePAdES(catalog))
	}
	update.Put(catalog.Number, catalog.With(entries...))
	if err := file.Err(); err != nil {
		return placeholder{}, err
	}
	return place.in(update.Finish(), len(pdf))
}
