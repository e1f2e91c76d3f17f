package pdf_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/signing"
)

// members and list spell a document in a test.
type (
	members = map[string]any
	list    = []any
)

const testID = "01k9x4m7q2w8e5r3t6y0v1b2n4"

var plainIssue = pdf.Issue{ID: testID, SealedAt: time.Date(2027, 1, 4, 9, 30, 0, 0, time.UTC), Client: "example-sign", Sealer: "Example Seal", Level: "B-B"}

func brandedIssue(t testing.TB) pdf.Issue {
	issue := plainIssue
	issue.Brand = pdf.Brand{Name: "Example Sign", Logo: logo(t), Color: "#0b5c8a"}
	issue.VerifyURL = "https://seal.example.com/verify/" + testID
	return issue
}

// logo is a diamond with a round hole, on a transparent ground.
func logo(t testing.TB) []byte {
	const half = 112
	picture := image.NewNRGBA(image.Rect(0, 0, 2*half, 2*half))
	for y := -half; y < half; y++ {
		for x := -half; x < half; x++ {
			if max(x, -x)+max(y, -y) < half && x*x+y*y > half*half/12 {
				picture.Set(half+x, half+y, color.NRGBA{R: 0x0b, G: 0x5c, B: 0x8a, A: 0xff})
			}
		}
	}
	return encodePNG(t, picture)
}

func encodePNG(t testing.TB, picture image.Image) []byte {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return file.Bytes()
}

var sharedRenderer = sync.OnceValues(func() (*pdf.Renderer, error) { return pdf.NewRenderer() })

func renderer(t testing.TB) *pdf.Renderer {
	r, err := sharedRenderer()
	require.NoError(t, err)
	return r
}

func parse(t testing.TB, body []byte) *evidence.Document {
	t.Helper()
	doc, err := evidence.Parse(body)
	require.NoError(t, err)
	return doc
}

func sample(t testing.TB, name string) *evidence.Document { return parse(t, testenv.Sample(t, name)) }

func document(t testing.TB, content members) *evidence.Document {
	t.Helper()
	body, err := json.Marshal(content)
	require.NoError(t, err)
	return parse(t, body)
}

func render(t testing.TB, doc *evidence.Document, issue pdf.Issue) pdf.Output {
	t.Helper()
	out, err := renderer(t).Render(nil, doc, issue)
	require.NoError(t, err)
	return out
}

func save(t testing.TB, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// draw renders a document into a file.
func draw(t testing.TB, doc *evidence.Document, issue pdf.Issue) string {
	return save(t, "evidence.pdf", render(t, doc, issue).PDF)
}

// newSealer returns a function that seals, and the file of the root that its seals chain to.
func newSealer(t testing.TB) (seal func(unsigned []byte) []byte, caFile string) {
	dir := t.TempDir()
	sealer, err := signing.Open(t.Context(), signing.Config{DataDir: dir, MayCreate: true})
	require.NoError(t, err)
	return func(unsigned []byte) []byte {
		sealed, err := sealer.Seal(t.Context(), unsigned, time.Now())
		require.NoError(t, err)
		return sealed.PDF
	}, filepath.Join(dir, "ca.pem")
}

// run returns what an outside program prints. Poppler reports a damaged file on its standard error alone.
func run(t testing.TB, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.Command(testenv.Program(t, program), args...)
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, complaints.String())
	require.Empty(t, complaints.String())
	return string(output)
}

// pageTexts returns each page's text in the order it was drawn, with single spaces for all white space.
func pageTexts(t testing.TB, file string) []string {
	pages := strings.Split(strings.TrimSuffix(run(t, "pdftotext", "-raw", file, "-"), "\f"), "\f")
	for i, page := range pages {
		pages[i] = strings.Join(strings.Fields(page), " ")
	}
	return pages
}

func allText(t testing.TB, file string) string { return strings.Join(pageTexts(t, file), " ") }

type page struct {
	Width  float64 `xml:"width,attr"`
	Height float64 `xml:"height,attr"`
	Words  []word  `xml:"word"`
}

type word struct {
	Text   string  `xml:",chardata"`
	Left   float64 `xml:"xMin,attr"`
	Top    float64 `xml:"yMin,attr"`
	Right  float64 `xml:"xMax,attr"`
	Bottom float64 `xml:"yMax,attr"`
}

// wordBoxes returns where poppler finds each word.
func wordBoxes(t testing.TB, file string) []page {
	t.Helper()
	_, body, _ := strings.Cut(run(t, "pdftotext", "-bbox", file, "-"), "<body>")
	var found struct {
		Pages []page `xml:"page"`
	}
	require.NoError(t, xml.Unmarshal([]byte(body), &found))
	return found.Pages
}

func (p page) find(t testing.TB, text string) word {
	t.Helper()
	for _, w := range p.Words {
		if w.Text == text {
			return w
		}
	}
	require.Failf(t, "no such word", "%q is not on the page", text)
	return word{}
}

func fixture(t testing.TB, name string) *evidence.Document {
	body, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	require.NoError(t, err)
	return parse(t, body)
}
