package signing_test

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/digitorus/pkcs7"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/pdffile"
	"vidimus/signing"
	"vidimus/signing/internal/cms"
	"vidimus/signing/signingtest"
)

// altered is a file that must be refused. Its name starts with the code of the problem that must come first.
type altered struct {
	name string
	pdf  []byte
}

func TestEveryAlteredFileIsRefusedForItsOwnReason(t *testing.T) {
	w := newWorld(t)
	for _, file := range corpus(w) {
		code, _, _ := strings.Cut(file.name, ":")
		report := w.verify(file.pdf, time.Now())
		if assert.False(t, report.Valid, file.name) {
			assert.EqualValues(t, code, report.Problems[0].Code, report.Words(file.name))
		}
	}
}

func corpus(w *world) []altered {
	t, tsa := w.t, w.tsa(signingtest.TSAOptions{}).URL
	basic, stamped := seal(t, w.open(signing.LevelB), plainPDF()), seal(t, w.open(signing.LevelT, tsa), plainPDF())
	long, archived := seal(t, w.open(signing.LevelLT, tsa), plainPDF()), seal(t, w.open(signing.LevelLTA, tsa), plainPDF())
	return slices.Concat(changedBytes(t, basic, long, archived), addedBytes(basic, long), reduced(t, stamped, long, archived), updates(w, basic, long, archived),
		formDefaults(w, basic), otherTools(w, basic), wrongParties(w, tsa, basic, stamped, archived))
}

func replaced(t testing.TB, pdf []byte, old, new string) []byte {
	require.True(t, bytes.Contains(pdf, []byte(old)), "no %q to replace", old)
	return bytes.Replace(pdf, []byte(old), []byte(new), 1)
}

// timestampLabel is the identifier, in DER, of the attribute that holds a signature's timestamp.
var timestampLabel = []byte("\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x02\x0e")

var signatureValue = regexp.MustCompile(`/Contents<([0-9a-f]+)>`)

// value returns the content of the file's nth signature value.
func value(t testing.TB, pdf []byte, n int) []byte {
	content, err := hex.DecodeString(string(signatureValue.FindAllSubmatch(pdf, -1)[n][1]))
	require.NoError(t, err)
	return content
}

func withValue(pdf []byte, n int, content []byte) []byte {
	pdf = bytes.Clone(pdf)
	at := signatureValue.FindAllSubmatchIndex(pdf, -1)[n]
	digits := hex.EncodeToString(content)
	copy(pdf[at[2]:at[3]], digits+strings.Repeat("0", max(0, at[3]-at[2]-len(digits))))
	return pdf
}

func container(t testing.TB, pdf []byte, n int) *cms.Container {
	c, err := cms.Parse(value(t, pdf, n))
	require.NoError(t, err)
	return c
}

// flipped changes the last byte of part, where it lies in whole.
func flipped(whole, part []byte) []byte {
	whole = bytes.Clone(whole)
	whole[bytes.LastIndex(whole, part)+len(part)-1] ^= 1
	return whole
}

func firstStored(t testing.TB, pdf []byte, key string) pdffile.Value {
	file, err := pdffile.Open(pdf)
	require.NoError(t, err)
	return file.Catalog().Get("DSS").Get(key).Items()[0].Resolve()
}

// storedBytes returns the stream of a kind's first validation data as it lies in the file.
func storedBytes(t testing.TB, pdf []byte, key string) []byte {
	stream := firstStored(t, pdf, key)
	return pdf[stream.Offset+len(stream.Raw)+len("\nstream\n"):][:stream.Get("Length").Int()]
}

// withStoredChanged changes the last byte of that data, and keeps its stream sound and as long as it was.
func withStoredChanged(t testing.TB, pdf []byte, key string) []byte {
	stream, stored := firstStored(t, pdf, key), storedBytes(t, pdf, key)
	for change := byte(1); change > 0; change++ {
		data := bytes.Clone(stream.Data())
		data[len(data)-1] ^= change
		if stream.Get("Filter").Kind != pdffile.Null {
			data = pdffile.Deflate(data)
		}
		if len(data) <= len(stored) {
			return bytes.Replace(pdf, stored, append(data, make([]byte, len(stored)-len(data))...), 1)
		}
	}
	require.FailNow(t, "no change fits the stream's length")
	return nil
}

func changedBytes(t testing.TB, basic, long, archived []byte) []altered {
	c, padded := container(t, basic, 0), value(t, basic, 0)
	return []altered{
		{"altered: the header", replaced(t, basic, "%PDF-1.7", "%PDF-1.6")},
		{"altered: a page", replaced(t, basic, "72 72", "72 73")},
		{"altered: an attachment", replaced(t, basic, "Delivered", "Destroyed")},
		{"altered: the first cross-references", replaced(t, basic, "65535 f", "65534 f")},
		{"altered: the claimed time", replaced(t, basic, "/M(D:2", "/M(D:1")},
		{"altered: the permissions", replaced(t, basic, "/P 2/", "/P 3/")},
		{"altered: the last trailer", flipped(basic, []byte("/ID[<01"))},
		{"altered: a page under an archive timestamp", replaced(t, archived, "72 72", "72 73")},
		{"bad_signature: the byte range", replaced(t, basic, "/ByteRange[0 ", "/ByteRange[1 ")},
		{"bad_signature: the signature's value", withValue(basic, 0, flipped(padded, c.Signature))},
		{"bad_signature: the signed digest", withValue(basic, 0, flipped(padded, c.Digest))},
		{"bad_signature: the signer's certificate", withValue(basic, 0, flipped(padded, c.Signer.Raw))},
		{"bad_signature: the padding", withValue(basic, 0, flipped(padded, padded))},
		{"bad_signature: the copy of the root", withValue(basic, 0, flipped(padded, c.Certificates[len(c.Certificates)-1].Raw))},
		{"bad_signature: a space in the padding", replaced(t, basic, "0>>>", " >>>")},
		{"bad_signature: the token's label", withValue(long, 0, flipped(value(t, long, 0), timestampLabel))},
		{"bad_signature: an emptied value", withValue(basic, 0, nil)},
		{"bad_timestamp: the signature's token", withValue(long, 0, flipped(value(t, long, 0), container(t, long, 0).Timestamp))},
		{"bad_timestamp: the archive's token", withValue(archived, 1, flipped(value(t, archived, 1), container(t, archived, 1).Signature))},
		{"bad_timestamp: validation data under it", withStoredChanged(t, archived, "Certs")},
		{"bad_validation_data: a certificate", withStoredChanged(t, long, "Certs")},
		{"bad_validation_data: a CRL", withStoredChanged(t, long, "CRLs")},
		{"bad_validation_data: an OCSP response", withStoredChanged(t, long, "OCSPs")},
		{"bad_validation_data: the end of a certificate's stream", flipped(long, storedBytes(t, long, "Certs"))},
		{"damaged: the end marker", flipped(basic, []byte("%%EOF"))},
	}
}

func addedBytes(basic, long []byte) []altered {
	return []altered{
		{"appended: text", fmt.Appendf(bytes.Clone(basic), "paid in full")},
		{"appended: one line end", append(bytes.Clone(basic), '\n')},
		{"appended: a comment after validation data", fmt.Appendf(bytes.Clone(long), "%% paid\n")},
		{"appended: text and the same footer again", slices.Concat(basic, []byte("paid\n"), basic[bytes.LastIndex(basic, []byte("startxref")):])},
		{"appended: an update cut short", long[:len(long)-20]},
		{"damaged: cut in the seal", basic[:len(basic)-20]},
		{"damaged: cut in the document", basic[:300]},
		{"unsigned: cut where the seal begins", plainPDF()},
		{"not_pdf: bytes before the header", slices.Concat([]byte("<html>"), basic)},
		{"not_pdf: empty", nil},
	}
}

// reduced files are sound at a lower level than their own.
func reduced(t testing.TB, stamped, long, archived []byte) []altered {
	const end = "%%EOF\n"
	previous := func(pdf []byte) []byte { return pdf[:bytes.LastIndex(pdf[:len(pdf)-1], []byte(end))+len(end)] }
	c := container(t, stamped, 0)
	bare, err := c.Resign(sameSignature{value: c.Signature}, c.Digest)
	require.NoError(t, err)
	return []altered{
		{"reduced: the timestamp taken out", withValue(stamped, 0, bare.Encode(nil))},
		{"reduced: cut before the validation data", previous(long)},
		{"reduced: cut before the archive timestamp", previous(archived)},
	}
}

// sameSignature is a key that repeats a signature.
type sameSignature struct {
	crypto.Signer
	value []byte
}

func (s sameSignature) Sign(io.Reader, []byte, crypto.SignerOpts) ([]byte, error) {
	return s.value, nil
}

func wrongParties(w *world, tsa string, basic, stamped, archived []byte) []altered {
	t := w.t
	twin := w.Issuing.Issue("Example Bank", w.signer.Key, func(cert *x509.Certificate) { cert.SerialNumber = w.signer.Chain[0].SerialNumber })
	stranger := newWorld(t)
	signedAgain, err := container(t, basic, 0).Resign(stranger.signer.Key, container(t, basic, 0).Digest)
	require.NoError(t, err)

	// A fresh signature of the same bytes, under the timestamp of the first.
	c := container(t, stamped, 0)
	restamped, err := c.Resign(w.signer.Key, c.Digest)
	require.NoError(t, err)

	leaked := w.NewSigner(nil)
	config := leaked.Write(t.TempDir())
	config.TSAs = []string{tsa}
	byLeaked := seal(t, open(t, config), plainPDF())
	w.Revoke(leaked.Chain[0], time.Now().Add(-time.Hour))

	// The sealer refuses such a certificate, so a container is made for it by hand.
	server := w.NewSigner(nil, func(cert *x509.Certificate) { cert.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth} })
	return []altered{
		{"bad_signature: another key under the signer's certificate", withValue(basic, 0, signedAgain.Encode(nil))},
		{"bad_signature: another certificate for the signer's key", resigned(t, stamped, w.signer, twin.Chain[0])},
		{"altered: the seal of another file", withValue(stamped, 0, container(t, basic, 0).Raw)},
		{"untrusted: a signer swapped for a stranger", resigned(t, stamped, stranger.signer, stranger.signer.Chain[0])},
		{"untrusted: a stranger with the same names", seal(t, stranger.open(signing.LevelLTA, tsa), plainPDF())},
		{"unfit_certificate: a web server's", resigned(t, stamped, server, server.Chain[0])},
		{"revoked: before the timestamp", extend(t, tsa, byLeaked).PDF},
		{"bad_timestamp: of another signature", withValue(stamped, 0, restamped.Encode(c.Timestamp))},
		{"bad_timestamp: of another document", withValue(archived, 1, c.Timestamp)},
	}
}

// resigned replaces a file's container with one that names by's certificate as signed, and holds shown.
func resigned(t testing.TB, pdf []byte, by signingtest.Credential, shown *x509.Certificate) []byte {
	pdf = replaced(t, pdf, "Level/B-T", "Level/B-B")
	at := signatureValue.FindSubmatchIndex(pdf)
	data, err := pkcs7.NewSignedData(slices.Concat(pdf[:at[2]-1], pdf[at[3]+1:]))
	require.NoError(t, err)
	data.SetDigestAlgorithm(pkcs7.OIDDigestAlgorithmSHA256)
	type certID struct{ Digest []byte }
	named := pkcs7.Attribute{Type: []int{1, 2, 840, 113549, 1, 9, 16, 2, 47}, Value: struct{ IDs []certID }{[]certID{{cms.Sum(crypto.SHA256, by.Chain[0].Raw)}}}}
	require.NoError(t, data.AddSignerChain(shown, by.Key, by.Chain[1:2], pkcs7.SignerInfoConfig{ExtraSignedAttributes: []pkcs7.Attribute{named}}))
	data.Detach()
	der, err := data.Finish()
	require.NoError(t, err)
	return withValue(pdf, 0, der)
}
