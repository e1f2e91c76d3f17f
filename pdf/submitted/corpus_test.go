package submitted_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/pdffile"
	"vidimus/internal/testenv"
	"vidimus/pdf/submitted"
)

// corpus returns other people's ordinary files, by name. They are no part of the project, so even CI may lack them.
func corpus(t testing.TB) map[string][]byte {
	paths, err := filepath.Glob(filepath.Join(testenv.Root(t), "..", "shared", "corpus", "*.pdf"))
	require.NoError(t, err)
	if len(paths) == 0 {
		t.Skip("there is no ../shared/corpus")
	}
	files := map[string][]byte{}
	for _, path := range paths {
		files[filepath.Base(path)], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	return files
}

func TestCorpusSealsBeforeAndAfter(t *testing.T) {
	s := newService(t)
	var sealed []string
	for name, content := range corpus(t) {
		t.Run(name, func(t *testing.T) {
			s.t = t
			input := s.save(content)
			info, err := submitted.Inspect(content)
			if err != nil {
				require.ErrorContains(t, err, "needs a password")
				return
			}
			alone, exhibit := s.seal(before(content)), s.seal(after(content))
			copies := []result{alone}
			if bytes.HasPrefix(alone.PDF, content) { // with a second file, it is copied
				copies = append(copies, s.seal(before(content), shown(evidence.ShowBefore, "annex.pdf", draft{}.pdf())))
			}
			want := blankStaleValues(t, content, pixels(t, input, info.Pages))
			for i, r := range copies {
				assert.True(t, want == blankStaleValues(t, content, pixels(t, r.path, info.Pages)), "the pages of result %d look different", i)
			}
			for _, r := range append(copies, exhibit) {
				run(t, "qpdf", "--check", r.path)
				assert.NoError(t, testenv.CheckWithPdfsig(t, r.path))
				sealed = append(sealed, r.path)
			}
		})
	}
	require.NoError(t, testenv.CheckAllWithPyHanko(t, s.caFile, sealed, "--no-revocation-check"))
}

// blankStaleValues paints over the filled text fields of a form that asks each viewer to draw them in its own way.
// Poppler cuts off a value that is too large for its field, and we shrink it. The pages must be upright.
func blankStaleValues(t testing.TB, content []byte, images string) string {
	doc, err := submitted.Open(content)
	require.NoError(t, err)
	if !doc.File.Catalog().Get("AcroForm").Get("NeedAppearances").IsTrue() {
		return images
	}
	blanked := []byte(images)
	rest := bytes.NewBuffer(blanked)
	for _, page := range doc.Pages {
		var width, height int
		_, err := fmt.Fscanf(rest, "P6\n%d %d\n255\n", &width, &height)
		require.NoError(t, err)
		samples := rest.Next(3 * width * height)
		for _, item := range page.Dict.Get("Annots").Items() {
			if widget := item.Resolve(); widget.Get("V").Kind == pdffile.String && widget.Get("V").Text() != "" {
				rect := widget.Get("Rect").Floats()
				dots := func(i int) int { return int(rect[i] * resolution / 72) }
				for y := height - dots(3) - 2; y <= height-dots(1); y++ {
					clear(samples[3*(y*width+dots(0)) : 3*(y*width+dots(2)+1)])
				}
			}
		}
	}
	return string(blanked)
}
