package signing

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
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

// standIn returns an empty PDF in which pdfsign numbers its objects from first.
func standIn(first int) []byte {
	const header, gap = "%PDF-1.7\n", 2 // pdfsign leaves one number unused
	catalog := first - gap
	file := fmt.Appendf(make([]byte, 0, 256), "%s%d 0 obj\n<<>>\nendobj\n", header, catalog)
	return fmt.Appendf(file, "xref\n%d 1\n%010d 00000 n \ntrailer\n<</Size %d/Root %[1]d 0 R>>\nstartxref\n%[4]d\n%%%%EOF\n",
		catalog, len(header), catalog+1, len(file))
}

// runPDFSign certifies a stand-in, with room bytes for the container, and returns the catalog of the result.
func runPDFSign(first, room int, at time.Time, key crypto.Signer, chain []*x509.Certificate) (pdffile.Value, error) {
	input := bytes.NewReader(standIn(first))
	reader, err := pdf.NewReader(input, input.Size())
	if err != nil {
		return pdffile.Value{}, err
	}
	job := sign.SignContext{PDFReader: reader, InputFile: input, OutputFile: io.Discard, SignData: sign.SignData{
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
	catalog, err := runPDFSign(3, room, time.Now(), id.Key, id.Chain)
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

// appendCertification appends a certification signature whose value is still to be filled in.
func appendCertification(file *pdffile.File, id *identity.Identity, room int, at time.Time) (blank, error) {
	catalog := file.Catalog()
	page := firstPage(catalog)
	if page.Number == 0 || catalog.Entry("AcroForm").Kind != pdffile.Null || file.Size() <= max(page.Number, catalog.Number) {
		return blank{}, errors.Join(errors.New("the file is not an unsigned PDF with pages"), file.Err())
	}
	// Without the issuers, pdfsign does not check the chain again.
	certified, err := runPDFSign(file.Size(), room, at, deferredKey{id.Key}, id.Chain[:1])
	if err != nil {
		return blank{}, fmt.Errorf("pdfsign: %w", err)
	}
	form, permissions := certified.Get("AcroForm"), certified.Get("Perms")
	signature := permissions.Get("DocMDP")

	update := file.Update(hex.EncodedLen(room) + len(catalog.Raw) + updateSize)
	shift := update.Put(signature.Number, signature.Raw) - signature.Offset
	for _, field := range form.Get("Fields").Items() {
		update.Put(field.Number, field.Resolve().With(
			pdffile.Entry{Key: "P", Value: pdffile.Ref(page.Number)},
			pdffile.Entry{Key: "TU", Value: []byte("(Seal)")}))
	}
	update.Put(catalog.Number, catalog.With(
		// A PDF 1.7 file declares its use of PAdES (ETSI EN 319 142-1, 5.6).
		pdffile.Entry{Key: "Extensions", Value: []byte("<</ESIC<</BaseVersion/1.7/ExtensionLevel 1>>>>")},
		pdffile.Entry{Key: "Perms", Value: permissions.Raw},
		pdffile.Entry{Key: "AcroForm", Value: form.Raw}))
	return newBlank(update.Finish(), signature.Get("ByteRange").Offset+shift, signature.Get("Contents").Offset+shift, room)
}

func firstPage(catalog pdffile.Value) pdffile.Value {
	const maxTreeDepth = 32
	node := catalog.Get("Pages")
	for range maxTreeDepth {
		kids := node.Get("Kids").Items()
		if len(kids) == 0 {
			break
		}
		if node = kids[0].Resolve(); node.Get("Type").Is("Page") {
			return node
		}
	}
	return pdffile.Value{}
}
