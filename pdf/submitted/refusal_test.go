package submitted_test

import (
	"bytes"
	"flag"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"vidimus/evidence"
	"vidimus/internal/pdffile"
	"vidimus/pdf/submitted"
	"vidimus/worker"
)

func TestRefusalsNameTheCauseAndTakeLittleMemory(t *testing.T) {
	s := newService(t)
	plain := draft{}.pdf()
	with := func(number int, object string, others ...string) []byte {
		objects := append(draft{}.objects(), others...)
		objects[number-1] = object
		return assemble(objects...)
	}
	bomb := stream("/Filter/FlateDecode/Type/ObjStm/N 1/First 4", string(pdffile.Deflate(make([]byte, pdffile.MaxInflatedBytes+1))))
	locked := func(flags ...string) []byte {
		return []byte(run(t, "qpdf", append(append([]string{"--encrypt", "secret", "owner"}, flags...), "--", s.save(plain), "-")...))
	}
	for want, contents := range map[string][][]byte{
		"is not a PDF":      {nil, []byte("<html>")},
		"needs a password":  {locked("256"), locked("128", "--use-aes=y")},
		"is cut short":      {plain[:bytes.Index(plain, []byte("tenant"))]},
		"is a dynamic XFA":  {draft{catalog: "/NeedsRendering true/AcroForm<</XFA[]>>"}.pdf()},
		"has no pages":      {with(2, "<</Type/Pages/Count 0/Kids[]>>")},
		"pages is missing":  {[]byte("%PDF-1.7\n")},
		"page 2 is missing": {with(2, "<</Type/Pages/Count 2/Kids[4 0 R 9 0 R]>>")},
		"forms a loop": {
			with(2, "<</Type/Pages/Kids[2 0 R]>>"),
			with(2, "<</Type/Pages/Kids[6 0 R 6 0 R]>>", "<</Type/Pages/Kids[4 0 R]>>"),
		},
		"more than 10000 pages":     {with(2, "<</Type/Pages/Kids["+strings.Repeat("4 0 R ", submitted.MaxPages+1)+"]>>")},
		"more than 1000000 objects": {[]byte("%PDF-1.7\n1000001 0 obj null endobj")},
		"inflate to more than 128 MiB": {
			with(4, "<</Type/Page/Parent 2 0 R/Contents[6 0 R 5 0 R]>>", bomb),
			[]byte("%PDF-1.7\n1 0 obj\n" + bomb + "\nendobj"),
		},
		"annotations and content streams": {assemble("<</Pages 2 0 R>>", "<</Kids["+strings.Repeat("3 0 R ", 1000)+"]>>", "<</Annots["+strings.Repeat("null ", 1000)+"]>>")},
		"far more work":                   {[]byte("%PDF-1.7\n" + strings.Repeat("1 0 obj(", 100_000))},
		"more than 250000 parts":          {with(3, "["+strings.Repeat("0 ", 1_000_000)+"]")},
	} {
		for i, content := range contents {
			var was, is runtime.MemStats
			runtime.ReadMemStats(&was)
			_, err := submitted.Inspect(content)
			runtime.ReadMemStats(&is)
			assert.ErrorContains(t, err, want, i)
			assert.Less(t, is.TotalAlloc-was.TotalAlloc, uint64(128<<20), "%s %d", want, i)
		}
	}
}

func seeds() [][]byte {
	return [][]byte{
		draft{}.pdf(), hybrid(), layered.pdf(), attaching("a.xml", "<a/>").pdf(),
		filledForm("/V(Ann)/Ff 4096/MK<</BC[0]/R 90>>").pdf(),
		filledForm("/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 8 0 R>>>>", stream("/BBox[0 0 9 9]/Matrix[1 0 0 1 0 0]", "0 0 5 5 re f")).pdf(),
		draft{
			catalog: "/Outlines 6 0 R/PageLabels<</Nums[0<</S/r>>]>>/StructTreeRoot 8 0 R/Metadata 9 0 R/Dests<</a[4 0 R/Fit]>>",
			page:    "/Rotate 90/Annots[<</Subtype/Link/Rect[0 0 9 9]/Dest/a>><</Subtype/Ink/Rect[0 0 9 9]/InkList[[1 2 3 4]]>>]",
			others: []string{
				"<</First 7 0 R/Last 7 0 R>>", "<</Title(A)/Dest[4 0 R/XYZ 1 2 3]>>", "<</K[]/ParentTree<</Nums[0[]]>>/RoleMap<</A/P>>>>",
				stream("", `<d xmlns:a="http://www.aiim.org/pdfa/ns/id/" a:part="1"/>`),
			},
		}.pdf(),
	}
}

// sealsIfAccepted holds the promise that the front makes when it accepts a file.
func (s *service) sealsIfAccepted(t testing.TB, content []byte) {
	info, err := submitted.Inspect(content)
	if err != nil {
		return
	}
	for _, files := range [][]evidence.File{{before(content)}, {before(content), after(content)}} {
		doc := documentWith(t, files...)
		doc.Output.Stamp = true
		sealed, err := s.runner.Run(t.Context(), worker.Job{ID: testID, Document: doc})
		require.NoError(t, err)
		report := s.verifier.Verify(sealed.PDF, time.Now())
		require.True(t, report.Valid, report.Words("the result"))
		require.Len(t, report.SubmittedPages, len(files)*info.Pages)
		facts, err := report.Facts()
		require.NoError(t, err)
		require.Equal(t, doc.JSON, facts)
		again, err := submitted.Inspect(sealed.PDF)
		require.NoError(t, err)
		require.Equal(t, submitted.Info{Pages: sealed.Pages, Signed: true, Work: again.Work}, again)
	}
}

var mutations = flag.Int("mutations", 300, "how many changed files to try")

func TestWhateverIsAcceptedSeals(t *testing.T) {
	s := newService(t)
	token := regexp.MustCompile(`\d+ 0 R|/\w+|[\d.]+|<<|>>|\[|\]|\(\w*\)`)
	mutated := rapid.Custom(func(t *rapid.T) []byte {
		content := bytes.Clone(rapid.SampledFrom(seeds()).Draw(t, "seed"))
		for range rapid.IntRange(1, 3).Draw(t, "changes") {
			at := rapid.SampledFrom(token.FindAllIndex(content, -1)).Draw(t, "token")
			other := rapid.SampledFrom([]string{"", "0", "-1", "null", "[]", "<<>>", "()", "/X", "1 0 R", "2 0 R", "4 0 R", "5 0 R", "6 0 R", "7 0 R"}).Draw(t, "other")
			// Of the same length, so that the cross-references hold.
			copy(content[at[0]:at[1]], fmt.Sprintf("%*s", at[1]-at[0], other))
		}
		return content
	})
	for seed := range *mutations {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { s.sealsIfAccepted(t, mutated.Example(seed)) })
	}
}

func FuzzWhateverIsAcceptedSeals(f *testing.F) {
	s := newService(f)
	for _, seed := range seeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) { s.sealsIfAccepted(t, content) })
}
