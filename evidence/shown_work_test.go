package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/pdffile"
)

func TestUnpackingShownPDFsIsLimitedForTheRequest(t *testing.T) {
	zeros := pdffile.Deflate(make([]byte, 64<<20))
	for name, object := range map[string]string{
		"inflated bytes": fmt.Sprintf("9 0 obj<</Type/ObjStm/N 0/First 0/Filter/FlateDecode/Length %d>>stream\n%s\nendstream endobj", len(zeros), zeros),
		"object numbers": "1000000 0 obj null endobj",
	} {
		body := titled(`"files":[` + repeated(`{"name":"f","part":"p","show":"after"}`, 100) + `]`)
		_, err := evidence.Parse([]byte(body), evidence.Part{Name: "p", Content: append(blankPages(1), object...)})
		errs := errorsOf(t, err)
		require.Len(t, errs, 1, name)
		assert.Contains(t, errs[0].Detail, "limit of 1 GiB", name)
	}
}

func TestRefusedPDFsCountTowardTheLimitOnUnpacking(t *testing.T) {
	body := titled(`"files":[` + repeated(`{"name":"f","part":"p","show":"after"}`, evidence.MaxErrors) + `]`)
	_, err := evidence.Parse([]byte(body), evidence.Part{Name: "p", Content: []byte("%PDF-1.7\n1000000 0 obj null endobj")})
	errs := errorsOf(t, err)
	assert.Less(t, len(errs), evidence.MaxErrors/2)
	assert.Contains(t, errs[len(errs)-1].Detail, "pages is missing")
}

func TestShownPDFsCostByTheirObjects(t *testing.T) {
	showing := func(rest string) *evidence.Document {
		doc, err := evidence.Parse([]byte(titled(`"files":[{"name":"f","part":"p","show":"before"}]`)),
			evidence.Part{Name: "p", Content: append(blankPages(1), rest...)})
		require.NoError(t, err)
		return doc
	}
	elements := "9 0 obj[" + strings.Repeat("<</S/TD/K 1>>", 20_000) + "]endobj"
	picture := fmt.Sprintf("9 0 obj<</Length %d>>stream\n%s\nendstream endobj", len(elements), elements)
	assert.Greater(t, showing(elements).Cost, 2*showing(picture).Cost)
}
