package signing

import (
	"bytes"
	"crypto/x509"
	"errors"
	"strings"
	"time"

	"github.com/digitorus/pdf"
	"github.com/digitorus/pdfsign/sign"

	"vidimus/internal/pdffile"
	"vidimus/signing/identity"
	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/sealed"
)

// sealModel is a seal that pdfsign made with an identity. Each of that identity's seals is a copy of it, with its own
// time, digest and signature. pdfsign never gets a document: it copies its input five times, and finds its placeholders
// by searching that input, where users' bytes could match them.
type sealModel struct {
	container                *cms.Container
	signature                []byte // the dictionary, left open and without its time, byte range and value
	field, form, permissions pdffile.Value
}

const emptyPDF = "%PDF-1.7\n1 0 obj\n<<>>\nendobj\nxref\n1 1\n0000000009 00000 n \ntrailer\n<</Size 2/Root 1 0 R>>\nstartxref\n29\n%%EOF\n"

// newSealModel has pdfsign check the key and the chain, and certify an empty file. That also proves that the key works.
func newSealModel(id *identity.Identity, level Level) (*sealModel, error) {
	input := strings.NewReader(emptyPDF)
	reader, err := pdf.NewReader(input, input.Size())
	if err != nil {
		return nil, err
	}
	var output bytes.Buffer
	const room = 4096 // in hexadecimal digits; pdfsign adds what the chain takes
	job := sign.SignContext{PDFReader: reader, InputFile: input, OutputFile: &output, SignatureMaxLengthBase: room, SignData: sign.SignData{
		Signature: sign.SignDataSignature{
			CertType: sign.CertificationSignature,
			// Under "no changes", Acrobat takes validation data and timestamps for changes.
			DocMDPPerm: sign.AllowFillingExistingFormFieldsAndSignaturesPerms,
			Info:       sign.SignDataSignatureInfo{Date: time.Now()},
		},
		SubFilter:         sign.SubFilterETSICAdESDetached,
		Signer:            id.Key,
		DigestAlgorithm:   identity.HashFor(id.Key.Public()),
		Certificate:       id.Chain[0],
		CertificateChains: [][]*x509.Certificate{id.Chain},
	}}
	if err := job.SignPDF(); err != nil {
		return nil, err
	}
	signed, err := pdffile.Open(output.Bytes())
	if err != nil {
		return nil, err
	}
	m := &sealModel{form: signed.Catalog().Get("AcroForm"), permissions: signed.Catalog().Get("Perms")}
	signature := m.permissions.Get("DocMDP")
	if m.container, err = cms.Parse(signature.Get("Contents").Bytes()); err != nil {
		return nil, err
	}
	m.field = m.form.Get("Fields").Items()[0].Resolve()
	m.signature = bytes.TrimSuffix(signature.With(pdffile.Entry{Key: "M"}, pdffile.Entry{Key: "ByteRange"}, pdffile.Entry{Key: "Contents"},
		pdffile.Entry{Key: sealed.LevelKey, Value: []byte("/" + level)}), []byte(">>"))
	return m, errors.Join(signed.Err(), m.container.Check())
}
