package signing

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/digitorus/pdf"
	"github.com/digitorus/pdfsign/sign"

	"vidimus/signing/identity"
	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/pdffile"
)

// pdfsign writes each seal's objects, and the CMS container that every seal of an identity is modelled on. It is given
// a stand-in for the document: it copies its input five times, and finds its placeholders by searching that input,
// where users' bytes could match them.

const standIn = "%PDF-1.7\n1 0 obj\n<<>>\nendobj\nxref\n1 1\n0000000009 00000 n \ntrailer\n<</Size 2/Root 1 0 R>>\nstartxref\n29\n%%EOF\n"

// standInReaders are kept because opening one allocates 72 KB, whatever the file. A reader serves one goroutine at a time.
var standInReaders = sync.Pool{New: func() any {
	reader, err := pdf.NewReader(strings.NewReader(standIn), int64(len(standIn)))
	if err != nil {
		panic(err)
	}
	return reader
}}

// runPDFSign certifies the stand-in, with room bytes for the container, and returns the catalog of the result.
func runPDFSign(room int, at time.Time, key crypto.Signer, chain []*x509.Certificate) (pdffile.Value, error) {
	reader := standInReaders.Get().(*pdf.Reader)
	defer standInReaders.Put(reader)
	job := sign.SignContext{PDFReader: reader, InputFile: strings.NewReader(standIn), OutputFile: io.Discard, SignData: sign.SignData{
		Signature: sign.SignDataSignature{
			CertType: sign.CertificationSignature,
			// Under "no changes", Acrobat takes validation data and timestamps for changes.
			DocMDPPerm: sign.AllowFillingExistingFormFieldsAndSignaturesPerms,
			Info:       sign.SignDataSignatureInfo{Date: at.UTC()},
		},
		SubFilter:         sign.SubFilterETSICAdESDetached,
		Signer:            key,
		DigestAlgorithm:   digestFor(chain[0]),
		Certificate:       chain[0],
		CertificateChains: [][]*x509.Certificate{chain},
		PreSignCallback: func(job *sign.SignContext) error {
			job.SignatureMaxLength = uint32(hex.EncodedLen(room))
			job.OutputBuffer.Buff.Grow(hex.EncodedLen(room) + updateSize)
			return nil
		},
	}}
	if err := job.SignPDF(); err != nil && !errors.Is(err, errDeferred) {
		return pdffile.Value{}, err
	}
	signed, err := pdffile.Open(job.OutputBuffer.Buff.Bytes())
	if err != nil {
		return pdffile.Value{}, err
	}
	return signed.Catalog(), signed.Err()
}

// digestFor matches the digest's strength to the key's.
func digestFor(cert *x509.Certificate) crypto.Hash {
	if key, ok := cert.PublicKey.(*ecdsa.PublicKey); ok && key.Params().BitSize > 256 {
		return crypto.SHA384
	}
	return crypto.SHA256
}

// modelContainer has pdfsign check the chain and sign a stand-in. That also proves that the key works.
func modelContainer(id *identity.Identity) (*cms.Container, error) {
	room := 4096
	for _, cert := range id.Chain {
		room += 2 * len(cert.Raw)
	}
	catalog, err := runPDFSign(room, time.Now(), id.Key, id.Chain)
	if err != nil {
		return nil, err
	}
	model, err := cms.Parse(catalog.Get("Perms").Get("DocMDP").Get("Contents").Bytes())
	if err != nil {
		return nil, err
	}
	return model, model.Check()
}

var errDeferred = errors.New("the signature is made later, over the document itself")

// deferredKey stops pdfsign once it has written everything but the signature's value.
type deferredKey struct{ crypto.Signer }

func (deferredKey) Sign(io.Reader, []byte, crypto.SignerOpts) ([]byte, error) {
	return nil, errDeferred
}
