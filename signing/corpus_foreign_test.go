package signing_test

import (
	"bytes"
	"crypto"
	"encoding/asn1"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/digitorus/pkcs7"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/pdffile"
	"vidimus/signing/internal/cms"
	"vidimus/signing/signingtest"
)

// revision is an update as another tool may write it.
type revision struct {
	objects     map[int]string
	generations map[int]int
	free        []int
	// The entries of a cross-reference stream beside the table: an offset, or one of the constants below.
	stream        map[int]int
	streamTrailer string
	trailer       string
	size          int // if not the right one
}

const (
	freeEntry = -1 - iota
	asInTable
	inObjectStream // the first object of objectStream
)

const (
	hiddenObject = 7
	objectStream = 8
	signedField  = 20
)

var lastSection, lastSize = regexp.MustCompile(`(?s).*startxref\s+(\d+)`), regexp.MustCompile(`(?s).*/Size (\d+)`)

func (r revision) after(pdf []byte) []byte {
	previous := lastSection.FindSubmatch(pdf)[1]
	pdf = bytes.Clone(pdf)
	offsets, table := map[int]int{}, ""
	size, _ := strconv.Atoi(string(lastSize.FindSubmatch(pdf)[1]))
	put := func(number int, object string) {
		offsets[number], size = len(pdf), max(size, number+1)
		table += fmt.Sprintf("%d 1\n%010d %05d n \n", number, len(pdf), r.generations[number])
		pdf = fmt.Appendf(pdf, "%d %d obj\n%s\nendobj\n", number, r.generations[number], object)
	}
	for _, number := range slices.Sorted(maps.Keys(r.objects)) {
		put(number, r.objects[number])
	}
	for _, number := range r.free {
		table += fmt.Sprintf("%d 1\n0000000000 65535 f \n", number)
	}
	if r.stream != nil {
		var index string
		var rows []byte
		for _, number := range slices.Sorted(maps.Keys(r.stream)) {
			kind, place := byte(1), r.stream[number]
			switch place {
			case freeEntry:
				kind, place = 0, 0
			case asInTable:
				place = offsets[number]
			case inObjectStream:
				kind, place = 2, objectStream
			}
			index, rows = index+fmt.Sprintf("%d 1 ", number), append(rows, kind, byte(place>>8), byte(place), 0)
		}
		r.trailer += fmt.Sprintf("/XRefStm %d", len(pdf))
		put(size, fmt.Sprintf("<</Type/XRef/Size %d/W[1 2 1]/Index[%s]%s/Length %d>>\nstream\n%s\nendstream", size+1, index, r.streamTrailer, len(rows), rows))
	}
	if r.size > 0 {
		size = r.size
	}
	return fmt.Appendf(pdf, "xref\n%strailer\n<</Size %d/Root 1 0 R/Prev %s%s>>\nstartxref\n%d\n%%%%EOF\n", table, size, previous, r.trailer, len(pdf))
}

// hybridPDF is built as Word does it: one revision leaves an object free, and the stream of the next lists it.
func hybridPDF(last revision) []byte {
	const packed = "<</Type/ObjStm/N 1/First 4/Length 28>>\nstream\n7 0 <</Type/StructTreeRoot>>\nendstream"
	return last.after(revision{objects: map[int]string{objectStream: packed}, free: []int{hiddenObject}}.after(plainPDF()))
}

func wordPDF() []byte {
	return hybridPDF(revision{stream: map[int]int{0: freeEntry, hiddenObject: inObjectStream, 1: bytes.Index(plainPDF(), []byte("1 0 obj"))}})
}

// tool signs as other programs do. The zero value writes adbe.pkcs7.detached in DER.
type tool struct {
	revision
	subFilter string
	catalog   string // further entries
	end       string // signed, after the end marker
	sign      func(content []byte) []byte
}

func (w *world) signedBy(by tool, pdf []byte) []byte {
	const room, ranges = 4096, "[0 0000000000 0000000000 0000000000]"
	if by.subFilter == "" {
		by.subFilter = "adbe.pkcs7.detached"
	}
	if by.sign == nil {
		by.sign = w.detached
	}
	signature := signedField + 1 + bytes.Count(pdf, []byte("/ByteRange"))
	objects := map[int]string{
		1:           fmt.Sprintf("<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[%d %d R]>>%s>>", signedField, by.generations[signedField], by.catalog),
		signedField: fmt.Sprintf("<</FT/Sig/T(Signature)/V %d 0 R>>", signature),
		signature:   fmt.Sprintf("<</Type/Sig/SubFilter/%s/ByteRange%s/Contents<%s>>>", by.subFilter, ranges, strings.Repeat("00", room)),
	}
	maps.Copy(objects, by.objects)
	by.objects = objects
	pdf = append(by.after(pdf), by.end...)
	start := bytes.LastIndex(pdf, []byte("/Contents<")) + len("/Contents")
	resume := start + 2*room + 2
	pdf = replaced(w.t, pdf, ranges, fmt.Sprintf("[0 %010d %010d %010d]", start, resume, len(pdf)-resume))
	hex.Encode(pdf[start+1:resume-1], by.sign(slices.Concat(pdf[:start], pdf[resume:])))
	return pdf
}

func (w *world) signedData(content []byte, build func(*pkcs7.SignedData)) []byte {
	data, err := pkcs7.NewSignedData(content)
	require.NoError(w.t, err)
	data.SetDigestAlgorithm(pkcs7.OIDDigestAlgorithmSHA256)
	build(data)
	der, err := data.Finish()
	require.NoError(w.t, err)
	return der
}

func (w *world) addSigner(data *pkcs7.SignedData, unsigned ...pkcs7.Attribute) {
	require.NoError(w.t, data.AddSignerChain(w.signer.Chain[0], w.signer.Key, w.signer.Chain[1:2], pkcs7.SignerInfoConfig{ExtraUnsignedAttributes: unsigned}))
}

func (w *world) detached(content []byte) []byte {
	return w.signedData(content, func(data *pkcs7.SignedData) { w.addSigner(data); data.Detach() })
}

func (w *world) withoutAttributes(content []byte) []byte {
	return w.signedData(content, func(data *pkcs7.SignedData) {
		require.NoError(w.t, data.SignWithoutAttr(w.signer.Chain[0], w.signer.Key, pkcs7.SignerInfoConfig{}))
		data.AddCertificate(w.signer.Chain[1])
		data.Detach()
	})
}

// inBER gives the outer levels indefinite lengths, and cuts their octet strings in two.
func inBER(der []byte, levels int) (ber []byte) {
	for len(der) > 0 {
		var v asn1.RawValue
		der, _ = asn1.Unmarshal(der, &v)
		switch {
		case levels > 0 && v.IsCompound:
			ber = slices.Concat(ber, []byte{v.FullBytes[0], 0x80}, inBER(v.Bytes, levels-1), []byte{0, 0})
		case levels > 0 && v.FullBytes[0] == asn1.TagOctetString:
			tail, _ := asn1.Marshal(v.Bytes[1:])
			ber = slices.Concat(ber, []byte{0x24, 0x80, asn1.TagOctetString, 1, v.Bytes[0]}, tail, []byte{0, 0})
		default:
			ber = append(ber, v.FullBytes...)
		}
	}
	return ber
}

func (w *world) detachedInBER(content []byte) []byte { return inBER(w.detached(content), 6) }

// storing is a harmless update, which adds a certificate as that object.
func (w *world) storing(pdf []byte, number int) revision {
	file, err := pdffile.Open(pdf)
	require.NoError(w.t, err)
	store := pdffile.Entry{Key: "DSS", Value: fmt.Appendf(nil, "<</Certs[%d 0 R]>>", number)}
	return revision{objects: map[int]string{1: string(file.Catalog().With(store)), number: string(streamOf(w.Root.Chain[0].Raw))}}
}

func TestOtherToolsFilesVerifyAndExtend(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	word := w.signedBy(tool{}, wordPDF())
	asPDFBox := w.storing(word, 50)
	asPDFBox.stream = map[int]int{1: asInTable, 50: asInTable}
	tsa := w.tsa(signingtest.TSAOptions{}).URL
	for name, pdf := range map[string][]byte{
		"hybrid":                    word,
		"signed in a hybrid update": w.signedBy(tool{revision: revision{stream: map[int]int{1: asInTable}}}, wordPDF()),
		"a hybrid update":           asPDFBox.after(word),
		"BER":                       w.signedBy(tool{sign: w.detachedInBER}, plainPDF()),
		"no signed attributes":      w.signedBy(tool{sign: w.withoutAttributes}, plainPDF()),
		"a reused object number":    w.signedBy(tool{revision: revision{generations: map[int]int{signedField: 1}}}, plainPDF()),
		"blank lines at the end":    w.signedBy(tool{end: "\r\n\x00"}, plainPDF()),
		"a field listed twice":      w.signedBy(tool{revision: revision{objects: map[int]string{signedField: "<</FT/Sig/V 21 0 R/Kids[<</V 21 0 R>>]>>"}}}, plainPDF()),
		"an unsigned attribute": w.signedBy(tool{sign: func(content []byte) []byte {
			return w.signedData(content, func(data *pkcs7.SignedData) {
				w.addSigner(data, pkcs7.Attribute{Type: []int{1, 2, 840, 113549, 1, 9, 16, 2, 21}, Value: []int{}})
				data.Detach()
			})
		}}, plainPDF()),
	} {
		t.Log(name)
		w.requireValid(pdf, "")
		w.requireValid(extend(t, tsa, pdf).PDF, "")
		assert.False(t, w.verify(replaced(t, pdf, "72 72", "72 73"), time.Now()).Intact)
	}
	file, err := pdffile.Open(word)
	require.NoError(t, err)
	require.True(t, file.Object(hiddenObject).Get("Type").Is("StructTreeRoot"))
}

// timestamped has a document timestamp and nothing else.
func (w *world) timestamped(token []byte) []byte {
	return w.signedBy(tool{subFilter: "ETSI.RFC3161", sign: func([]byte) []byte { return token }}, plainPDF())
}

func TestATimestampBeforeTheSignatureIsPartOfWhatWasSigned(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stamped := w.timestamped([]byte("no token"))
	require.Contains(t, w.verify(stamped, time.Now()).Words("file"), "file: UNSUPPORTED\n")
	signed := w.signedBy(tool{revision: revision{objects: map[int]string{signedField: "<</Kids[<</V 21 0 R>><</V 22 0 R>>]>>"}}}, stamped)
	report := w.verify(signed, time.Now())
	require.True(t, report.Valid, report.Words("file"))
	require.Empty(t, report.Timestamps)
}

func otherTools(w *world, basic []byte) []altered {
	return slices.Concat(hybrids(w), preparedForChange(w), containers(w, basic), unsupportedFiles(w))
}

// hybrids are those in which a reader that prefers the stream sees another page than one that prefers the table.
func hybrids(w *world) []altered {
	const content = signingtest.ContentObject
	// A spare content stream that no table lists lies in the signed bytes.
	spare, spareAt := append(plainPDF(), "4 0 obj\n"+forgedStream+"\nendobj\n"...), len(plainPDF())
	signedAs := func(r revision) []byte { return w.signedBy(tool{}, r.after(spare)) }
	word, clean := w.signedBy(tool{}, wordPDF()), signedAs(revision{})
	w.requireValid(clean, "")
	later := func(pdf []byte, stream map[int]int, trailer string) []byte {
		r := w.storing(pdf, 50)
		r.stream, r.streamTrailer = stream, trailer
		return r.after(pdf)
	}
	oldStream := string(regexp.MustCompile(`/XRefStm \d+`).Find(word))
	return []altered{
		{"unsupported: a stream against an older table", signedAs(revision{stream: map[int]int{content: spareAt}})},
		{"unsupported: a stream against its own table", signedAs(revision{objects: map[int]string{content: forgedStream}, stream: map[int]int{content: spareAt}})},
		{"unsupported: a stream with what its own table frees", signedAs(revision{free: []int{content}, stream: map[int]int{content: spareAt}})},
		{"unsupported: a stream that frees an object", signedAs(revision{stream: map[int]int{content: freeEntry}})},
		{"unsupported: a stream with another catalog", signedAs(revision{stream: map[int]int{}, streamTrailer: "/Root 2 0 R"})},
		{"unsupported: a stream with other predecessors", signedAs(revision{stream: map[int]int{}, streamTrailer: "/Prev 9"})},
		{"unsupported: an old stream named again", w.signedBy(tool{revision: revision{trailer: oldStream}}, wordPDF())},
		{"damaged: a later stream that swaps a page's content", later(clean, map[int]int{content: spareAt}, "")},
		{"damaged: a later stream that frees a page's content", later(clean, map[int]int{content: freeEntry}, "")},
		{"damaged: a later stream with another catalog", later(clean, map[int]int{}, "/Root 2 0 R")},
		{"updated: a later stream that brings out an object", later(clean, map[int]int{30: spareAt}, "")},
		{"updated: a hidden object replaced", revision{objects: map[int]string{hiddenObject: "<<>>"}}.after(word)},
		{"updated: the hidden objects' stream replaced", revision{objects: map[int]string{objectStream: forgedStream}}.after(word)},
		{"altered: a hidden object", replaced(w.t, word, "StructTreeRoot", "StructTreeBoot")},
	}
}

// preparedForChange are signed with a page that draws what a harmless update may write.
func preparedForChange(w *world) []altered {
	drawing := func(number int, by tool) []byte {
		if by.objects == nil {
			by.objects = map[int]string{}
		}
		by.objects[signingtest.PageObject] = fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents[4 0 R %d 0 R]>>", number)
		pdf := w.signedBy(by, plainPDF())
		w.requireValid(pdf, "")
		return pdf
	}
	writing := func(pdf []byte, number int) []byte { return w.storing(pdf, number).after(pdf) }
	asExtension := w.signedBy(tool{catalog: fmt.Sprintf("/Extensions %d 0 R", objectStream)}, wordPDF())
	plain := w.signedBy(tool{}, plainPDF())
	otherGeneration := w.storing(plain, 50)
	otherGeneration.generations = map[int]int{signingtest.PageObject: 1}
	otherGeneration.objects[signingtest.PageObject] = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<<>>/Contents 4 0 R>>"
	return []altered{
		{"updated: content that was missing", writing(drawing(50, tool{}), 50)},
		{"updated: content beyond the count of objects", writing(drawing(50, tool{revision: revision{objects: map[int]string{50: forgedStream}, size: 41}}), 50)},
		{"updated: content that passed for an extension", writing(drawing(30, tool{catalog: "/Extensions 30 0 R", revision: revision{objects: map[int]string{30: forgedStream}}}), 30)},
		{"updated: hidden objects that passed for an extension", writing(asExtension, objectStream)},
		{"updated: a second field for the same signature", revision{objects: map[int]string{
			1:  "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[20 0 R 50 0 R]>>>>",
			50: "<</FT/Sig/T(Paid)/Rect[0 0 0 0]/V 21 0 R>>",
		}}.after(plain)},
		{"updated: a page under another generation", otherGeneration.after(plain)},
	}
}

func containers(w *world, basic []byte) []altered {
	signed := func(sign func([]byte) []byte) []byte { return w.signedBy(tool{sign: sign}, plainPDF()) }
	changed := func(change func(ber []byte) []byte) []byte {
		return signed(func(content []byte) []byte { return change(w.detachedInBER(content)) })
	}
	const closing = 6 // the bytes that end the three outer levels
	own := container(w.t, basic, 0).Raw
	return []altered{
		{"altered: a page under BER", replaced(w.t, signed(w.detachedInBER), "72 72", "72 73")},
		{"bad_signature: a page under no signed attributes", replaced(w.t, signed(w.withoutAttributes), "72 72", "72 73")},
		{"bad_signature: a second container after the end of BER", changed(func(ber []byte) []byte { return append(ber, 0x30, 0x80) })},
		{"bad_signature: a member after the end of the signers", changed(func(ber []byte) []byte { return append(ber[:len(ber)-closing], 4, 0x80) })},
		{"unsupported: a second set of signers", changed(func(ber []byte) []byte { return append(ber[:len(ber)-closing], 0x31, 0x80) })},
		{"bad_signature: BER without end", signed(func([]byte) []byte { return bytes.Repeat([]byte{0x30, 0x80}, 2000) })},
		{"bad_signature: our own seal spelled anew", withValue(basic, 0, slices.Concat([]byte{0x30, 0x83, 0}, own[2:]))},
		{"damaged: our own file said to be encrypted", revision{trailer: "/Encrypt<<>>"}.after(basic)},
		{"altered: a container of other content, which it holds", signed(func([]byte) []byte {
			return inBER(w.signedData([]byte("paid"), func(data *pkcs7.SignedData) { w.addSigner(data) }), 6)
		})},
		{"unsupported: other content put into a sound container", signed(func(content []byte) []byte {
			const plainData = "\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01"
			return replaced(w.t, w.detachedInBER(content), plainData, plainData+"\xa0\x80\x24\x80\x04\x04paid\x00\x00\x00\x00")
		})},
	}
}

func unsupportedFiles(w *world) []altered {
	signedWith := func(objects map[int]string) []byte {
		return w.signedBy(tool{revision: revision{objects: objects}}, plainPDF())
	}
	const formless = "<</Type/Catalog/Pages 2 0 R%s>>"
	return []altered{
		{"unsupported: bytes before the header", append([]byte("<html>"), signedWith(nil)...)},
		{"unsupported: an object left behind by an update", revision{objects: map[int]string{50: "<</Producer()>>"}}.after(signedWith(nil))},
		{"unsupported: encrypted", w.signedBy(tool{revision: revision{trailer: "/Encrypt<<>>"}}, plainPDF())},
		{"unsupported: a digest in SHA-1", w.signedBy(tool{sign: func(content []byte) []byte {
			return w.signedData(content, func(data *pkcs7.SignedData) {
				data.SetDigestAlgorithm(pkcs7.OIDDigestAlgorithmSHA1)
				w.addSigner(data)
				data.Detach()
			})
		}}, plainPDF())},
		{"unsupported: the kind that signs a SHA-1", w.signedBy(tool{subFilter: "adbe.pkcs7.sha1", sign: func(content []byte) []byte {
			return w.signedData(cms.Sum(crypto.SHA1, content), func(data *pkcs7.SignedData) { w.addSigner(data) })
		}}, plainPDF())},
		{"unsupported: a timestamp alone", w.timestamped(nil)},
		{"unsupported: signed with a key given twice", w.signedBy(tool{catalog: "/Pages 3 0 R"}, plainPDF())},
		{"unsupported: signed with text after its end", w.signedBy(tool{end: "paid"}, plainPDF())},
		{"unsupported: a signature in no field", signedWith(map[int]string{1: fmt.Sprintf(formless, "")})},
		{"unsigned: usage rights alone", signedWith(map[int]string{1: fmt.Sprintf(formless, "/Perms<</UR3 21 0 R>>")})},
		{"damaged: a key given twice after signing", replaced(w.t, w.signedBy(tool{catalog: "/Pagez 3 0 R"}, plainPDF()), "/Pagez", "/Pages")},
	}
}
