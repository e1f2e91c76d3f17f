package evidence_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"mime/multipart"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"vidimus/evidence"
)

const formType = "multipart/form-data; boundary=limit"

// formOf returns a form of names and contents in turn.
func formOf(t require.TestingT, fields ...string) string {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	require.NoError(t, form.SetBoundary("limit"))
	for i := 0; i < len(fields); i += 2 {
		require.NoError(t, form.WriteField(fields[i], fields[i+1]))
	}
	require.NoError(t, form.Close())
	return body.String()
}

func sourceOf(t require.TestingT, fields ...string) []byte {
	source, err := evidence.SourceOf([]byte(formOf(t, fields...)), formType)
	require.NoError(t, err)
	return source
}

func readForm(body, contentType string) (*evidence.Document, error) {
	source, err := evidence.SourceOf([]byte(body), contentType)
	if err != nil {
		return nil, err
	}
	batch, err := evidence.Read(source)
	if err != nil {
		return nil, err
	}
	return batch.Documents[0], nil
}

// meaning leaves out what depends on how a document was sent.
func meaning(doc *evidence.Document) evidence.Document {
	meant := *doc
	meant.Source, meant.Cost = nil, 0
	return meant
}

func TestAPartCountsAsItsContent(t *testing.T) {
	picture := pngOf(t, 3)
	// The sizes lie around the length at which the fingerprint folds a text, and around the chunks that are encoded.
	sizes := rapid.OneOf(rapid.IntRange(0, 4), rapid.IntRange(765, 772), rapid.IntRange(12286, 12290), rapid.IntRange(0, 40_000))
	rapid.Check(t, func(t *rapid.T) {
		content := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 7, 7).Draw(t, "pattern"), 6000)[:sizes.Draw(t, "size")]
		template := titled(`"data":{"part":"a","data":[{"part":"b"}]},"files":[{"name":"part",%[1]s},{%[1]s,"name":"again"},` +
			`{"name":"inline","content":"YQ==","part":null}],"parties":[{"name":"n","image":{%[2]s,"alt":"a"}}]`)
		asContent := func(content []byte) string { return `"content":"` + base64.StdEncoding.EncodeToString(content) + `"` }
		asJSON := fmt.Sprintf(template, asContent(content), asContent(picture))
		withParts := fmt.Sprintf(template, rapid.SampledFrom([]string{`"part":"a"`, `"PART" : "\u0061"`}).Draw(t, "spelling"), `"part":"b"`)
		want, err := evidence.Parse([]byte(asJSON))
		require.NoError(t, err)

		fields := [][]string{{"document", withParts}, {"a", string(content)}, {"b", string(picture)}}
		source := sourceOf(t, slices.Concat(rapid.Permutation(fields).Draw(t, "order")...)...)
		single, err := evidence.Read(source)
		require.NoError(t, err)
		assert.Equal(t, meaning(want), meaning(single.Documents[0]))
		assert.Equal(t, want.Fingerprint, fingerprint(t, string(source)))
		assert.Same(t, &source[0], &single.Documents[0].Source[0], "nothing is copied again")

		offline, err := evidence.Parse([]byte(withParts), evidence.Part{Name: "a", Content: content}, evidence.Part{Name: "b", Content: picture})
		require.NoError(t, err)
		assert.Equal(t, want.JSON, offline.JSON)
		assert.Equal(t, want.Files, offline.Files)
		assert.Zero(t, offline.Fingerprint)

		other := titled(`"files":[{"name":"c",%s}],"data":1`)
		source = sourceOf(t, "document", batchOf(fmt.Sprintf(other, `"part":"c"`), withParts, `{"title":"T"}`, withParts),
			"a", string(content), "b", string(picture), "c", "only the first has this")
		batch, err := evidence.ReadBatch(source)
		require.NoError(t, err)
		assert.Equal(t, fingerprint(t, batchOf(fmt.Sprintf(other, asContent([]byte("only the first has this"))), asJSON, `{"title":"T"}`, asJSON)), batch.Fingerprint)
		assert.Equal(t, batch.Fingerprint, fingerprint(t, string(source)))
		assert.Equal(t, meaning(want), meaning(batch.Documents[3]))
		for n, doc := range batch.Documents {
			stored, err := evidence.Read(doc.Source)
			require.NoError(t, err)
			assert.Equal(t, doc, stored.Documents[0])
			assert.Equal(t, n == 0, bytes.Contains(doc.Source, []byte("only the first")), "erasing a document must erase its parts")
		}
	})
}

// Accepted calls are stored packed, and a newer version must finish them.
func TestThePackedSourceNeverChanges(t *testing.T) {
	const document = `{"title":"T","files":[{"name":"f","part":"p"}]}`
	digest, err := hex.DecodeString(digestOf("YQ=="))
	require.NoError(t, err)
	stored := "\x00parts1\n" + "\x00\x00\x00\x08document\x00\x00\x00\x2f" + document + "\x00\x00\x00\x20" + string(make([]byte, 32)) +
		"\x00\x00\x00\x01p\x00\x00\x00\x01a\x00\x00\x00\x20" + string(digest)
	assert.Equal(t, stored, string(sourceOf(t, "document", document, "p", "a")))
	for end := range len(stored) {
		_, err := evidence.Read([]byte(stored[:end]))
		assert.Error(t, err)
	}

	var syntax *evidence.SyntaxError
	for _, contentType := range []string{"", "application/json", formType} {
		_, err = evidence.SourceOf([]byte(stored), contentType)
		assert.ErrorAs(t, err, &syntax, "no caller can send one")
	}
	_, err = evidence.Parse([]byte(stored))
	assert.ErrorAs(t, err, &syntax)
	_, err = readForm(formOf(t, "document", stored), formType)
	assert.ErrorAs(t, err, &syntax)
}

func TestFormsAsProgramsWriteThem(t *testing.T) {
	const content = "%PDF\r\n--limi\r\n\x00\xff\n"
	form := formOf(t, "vertrag ü", content, "document", "\ufeff"+titled(`"files":[{"name":"f","part":"vertrag ü"}]`))
	header := `Content-Disposition: form-data; name="document"`
	for _, sent := range [][2]string{
		{form, formType},
		{form, `Multipart/Form-Data; charset=utf-8; boundary="limit"`},
		{form, "multipart/form-data"},
		{form, "application/json"},
		{form, "multipart/form-data; boundary=another"},
		{"\r\n" + form, ""},
		{"A preamble.\r\n" + form + "An epilogue.", formType},
		{strings.TrimSpace(form), formType},
		{strings.Replace(form, header, "content-disposition: form-data; name=document; filename=\"a b.json\"; filename*=utf-8''a%20b.json\r\n"+
			"Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: BINARY", 1), formType},
	} {
		doc, err := readForm(sent[0], sent[1])
		require.NoError(t, err, "%q", sent)
		assert.Equal(t, content, string(doc.Files[0].Content))
	}
	doc, err := readForm("\ufeff "+titled(`"summary":"--limit--"`), formType)
	require.NoError(t, err, "JSON is JSON under any type")
	assert.Equal(t, "--limit--", doc.Summary)
}

func TestRefusedFormsNameTheCause(t *testing.T) {
	file := func(members string) string { return titled(`"files":[{"name":"f",` + members + `}]`) }
	good := formOf(t, "document", file(`"part":"a"`), "a", "x")
	for _, c := range []struct{ body, pointer, cause string }{
		{file(`"part":"a"`), "/files/0/part", `"a", which is missing; the parts sent beside the JSON are: none`},
		{formOf(t, "document", file(`"Part":"b"`), "a", "x"), "/files/0/Part", `are: "a"`},
		{formOf(t, "document", file(`"part":"document"`)), "/files/0/part", "which is missing"},
		{formOf(t, "document", file(`"part":1`), "1", "x"), "/files/0/part", "must be the name of a part"},
		{formOf(t, "document", file(`"part":"a","content":"eA=="`), "a", "x"), "/files/0/part", "only one of them"},
		{formOf(t, "document", file(`"part":"a","size":2`), "a", "x"), "/files/0/size", "has 1 bytes"},
		{formOf(t, "document", file(`"part":"a"`), "a", "x", "a", "x"), "", `"a" is repeated`},
		{formOf(t, "document", "", "document", `{"title":"T"}`), "", `"document" is repeated`},
		{formOf(t, "document", file(`"part":"a"`), "a", "x", "b", ""), "", `"b" is not used`},
		{formOf(t, "document", titled(`"data":{"part":"a"}`), "a", "x"), "", `"a" is not used`},
		{formOf(t, "document", titled(`"sections":[{"image":{"part":"a"}}]`), "a", "x"), "/sections/0/image/part", "not a PNG"},
		{titled(`"sections":[{"image":{"alt":"a"}}]`), "/sections/0/image/content", "is missing"},
		{formOf(t, "facts", `{"title":"T"}`), "", `no part "document", which holds the JSON; the parts sent are: "facts"`},
		{formOf(t, "", "x"), "", "has no name"},
		{strings.Replace(good, `name="a"`, "name=\"a\"\r\nContent-Transfer-Encoding: base64", 1), "", "as they are"},
		{strings.Replace(good, `name="a"`, "name=\"a\"\r\nno header", 1), "", "cannot be read as multipart"},
		{formOf(t, "document", titled(`"files":[`+repeated(`{"name":"f","part":"a"}`, 33)+`]`), "a", string(make([]byte, 1<<20))),
			"/files/31/part", "limit of 32 MiB"},
	} {
		_, err := readForm(c.body, formType)
		first := errorsOf(t, err)[0]
		assert.Equal(t, c.pointer, first.Pointer, c.cause)
		assert.Contains(t, first.Detail, c.cause)
	}
	whole := formOf(t, "document", `{"title":"T"}`, "a", "x")
	for end := range len(whole) - len("\r\n") {
		_, err := readForm(whole[:end], formType)
		assert.Error(t, err, "a form that was cut off after %d bytes", end)
	}
}

func FuzzForm(f *testing.F) {
	f.Add(formOf(f, "a", "x", "document", titled(`"data":{"part":"a"},"files":[{"name":"f","part":"a"}]`)))
	f.Add(formOf(f, "document", titled(`"parties":[{"name":"n","image":{"part":"b"}}]`), "b", string(pngOf(f, 2))))
	f.Fuzz(func(t *testing.T, body string) {
		doc, err := readForm(body, formType)
		if err != nil {
			return
		}
		again, err := evidence.Read(doc.Source)
		require.NoError(t, err)
		require.Equal(t, doc, again.Documents[0])
		require.Equal(t, doc.Fingerprint, fingerprint(t, string(doc.Source)))
	})
}

func BenchmarkForm(b *testing.B) {
	body := []byte(formOf(b, "document", titled(`"files":[{"name":"f","part":"a"}]`), "a", strings.Repeat("0123456789", 1e6)))
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		source, err := evidence.SourceOf(body, formType)
		require.NoError(b, err)
		_, err = evidence.Read(source)
		require.NoError(b, err)
	}
}
