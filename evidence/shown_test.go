package evidence_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
)

// blankPages returns a PDF that has no cross-reference table, which a reader rebuilds.
func blankPages(count int) []byte {
	file := fmt.Appendf(nil, "%%PDF-1.7\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/MediaBox[0 0 99 99]/Count %d/Kids[", count)
	for n := range count {
		file = fmt.Appendf(file, "%d 0 R ", n+3)
	}
	file = append(file, "]>>endobj\n"...)
	for n := range count {
		file = fmt.Appendf(file, "%d 0 obj<</Type/Page/Parent 2 0 R>>endobj\n", n+3)
	}
	return append(file, "trailer<</Root 1 0 R>>\n%%EOF\n"...)
}

func TestShownFiles(t *testing.T) {
	lease := testenv.Contract(t)
	doc, err := evidence.Parse([]byte(titled(`"Output":{"stamp":true},"files":[{"name":"a","part":"p","show":"Before"},`+
		`{"name":"b","part":"p","show":"after","embed":false},{"name":"c","part":"p","show":null,"embed":true},`+
		`{"name":"d","sha256":"`+digestOf("d")+`","embed":false}]`)), evidence.Part{Name: "p", Content: lease})
	require.NoError(t, err)
	assert.True(t, doc.Output.Stamp)
	for i, want := range []evidence.File{{Show: evidence.ShowBefore, Embedded: true}, {Show: evidence.ShowAfter}, {Embedded: true}} {
		assert.Equal(t, want.Show, doc.Files[i].Show)
		assert.Equal(t, want.Embedded, doc.Files[i].Embedded)
		assert.Equal(t, lease, doc.Files[i].Content)
		assert.EqualValues(t, len(lease), doc.Files[i].Size)
	}
	assert.False(t, doc.Files[3].Embedded)
	assert.Equal(t, sha256.Sum256(lease), [32]byte(doc.Files[0].Hashed.Sum(nil)))
	assert.Contains(t, string(doc.JSON), `{"name":"b","sha256":"`+digestOf(string(lease))+`","show":"after","embed":false}`)
}

func TestRefusedShownFiles(t *testing.T) {
	file := func(members string) string { return titled(`"files":[{"name":"f",` + members + `}]`) }
	content := func(bytes []byte) string { return `"Content":"` + base64.StdEncoding.EncodeToString(bytes) + `"` }
	named, lease := `"sha256":"`+digestOf("a")+`"`, testenv.Contract(t)
	for _, c := range []struct{ body, pointer, cause string }{
		{file(named + `,"show":"before"`), "/files/0/show", "needs the PDF itself"},
		{file(named + `,"embed":true`), "/files/0/embed", "needs the file itself"},
		{file(content(lease) + `,"embed":false`), "/files/0/embed", `only with "show"`},
		{file(content(lease) + `,"show":"first"`), "/files/0/show", "none of before, after"},
		{file(content(lease) + `,"show":"after","embed":"false"`), "/files/0/embed", "true or false"},
		{file(content(pngOf(t, 2)) + `,"show":"after"`), "/files/0/Content", "is not a PDF"},
		{file(content(lease[:len(lease)/2]) + `,"show":"before"`), "/files/0/Content", "cut short"},
		{titled(`"output":{"stamp":1}`), "/output/stamp", "true or false"},
		{titled(`"files":[` + repeated(`{"name":"f","show":"after","content":""}`, evidence.MaxRequestShownFiles+1) + `]`), "/files/1000", "1,000 PDFs"},
	} {
		errs := refuse(t, c.body)
		require.Len(t, errs, 1, c.cause)
		assert.Equal(t, c.pointer, errs[0].Pointer)
		assert.Contains(t, errs[0].Detail, c.cause)
	}
}

func TestShownPagesAreCounted(t *testing.T) {
	showing := func(times, pages int) (*evidence.Document, error) {
		body := titled(`"files":[` + repeated(`{"name":"f","part":"p","show":"after"}`, times) + `]`)
		return evidence.Parse([]byte(body), evidence.Part{Name: "p", Content: blankPages(pages)})
	}
	const pages = evidence.MaxRequestShownPages / 10
	shown, err := showing(10, pages)
	require.NoError(t, err)
	embedded, err := evidence.Parse([]byte(titled(`"files":[`+repeated(`{"name":"f","part":"p"}`, 10)+`]`)), evidence.Part{Name: "p", Content: blankPages(pages)})
	require.NoError(t, err)
	assert.Greater(t, shown.Cost, 10*embedded.Cost)

	_, err = showing(12, pages)
	assert.Equal(t, []evidence.FieldError{{
		Pointer: "/files/10/part", Detail: "takes the request past its limit of 50,000 pages that are shown; split it, or only embed some PDFs",
	}}, errorsOf(t, err))
}
