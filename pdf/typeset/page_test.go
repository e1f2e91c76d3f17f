package typeset

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"vidimus/internal/pdffile"
	"vidimus/internal/testenv"
)

func begin(t testing.TB, language string, fontDirs ...string) *Session {
	t.Helper()
	library := sharedLibrary
	if len(fontDirs) > 0 {
		var err error
		library, err = NewLibrary(fontDirs...)
		require.NoError(t, err)
	}
	session := library.Begin(language)
	t.Cleanup(session.End)
	return session
}

var sharedLibrary = &Library{}

// writePage sets texts one below the other on a page of their height, and returns the file's path.
func writePage(t testing.TB, s *Session, style Style, texts ...string) string {
	t.Helper()
	const size, leading, margin, width = 14, 26, 20, 560
	var lines []Line
	for _, text := range texts {
		lines = s.Break(lines, s.Shape(text, style, size), width)
	}
	height := leading*len(lines) + 2*margin
	frame := Frame{X: margin, Baseline: float64(height - margin - size), Width: width, Leading: leading, Align: Natural}

	var w pdffile.Writer
	w.Start(nil)
	content := w.New()
	w.Raw("<<").EndStream(s.Draw(nil, lines, frame))
	fonts, pages, page := s.WriteFonts(nil, &w), w.Reserve(1), w.New()
	w.Raw("<</Type/Page/Parent ").Ref(pages).Raw("/MediaBox[0 0 ").Numbers(width+2*margin, float64(height))
	w.Raw("]/Contents ").Ref(content).Raw("/Resources<</Font<<").Bytes(fonts).Raw(">>>>>>").End()
	w.Begin(pages).Raw("<</Type/Pages/Count 1/Kids[").Ref(page).Raw("]>>").End()
	root := w.New()
	w.Raw("<</Type/Catalog/Pages ").Ref(pages).Raw(">>").End()
	info := w.New()
	w.Raw("<<>>").End()
	out := w.Finish(root, info, [16]byte{})

	path := filepath.Join(t.TempDir(), "page.pdf")
	require.NoError(t, os.WriteFile(path, out, 0o600))
	return path
}

// copyOut returns a page's lines as poppler reads them, less the embedding marks that it adds.
func copyOut(t testing.TB, path string) []string {
	t.Helper()
	out, err := exec.Command(testenv.Program(t, "pdftotext"), "-nopgbrk", path, "-").CombinedOutput()
	require.NoError(t, err, "%s", out)
	text := strings.NewReplacer("\u202A", "", "\u202B", "", "\u202C", "").Replace(string(out))
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func symbolOf(s *Session, g glyph) *symbol { return s.codes.symbolOf(g.slot) }

var codeHalf = regexp.MustCompile(`^\[U\+[0-9A-F]+$|^[0-9A-F]{2}\]$`)

// textOf returns the text of glyphs that are in its order.
func textOf(s *Session, glyphs []glyph) string {
	var pieces []string
	for _, g := range glyphs {
		if g.flags&undrawn != 0 {
			continue
		}
		switch text, rtl := symbolOf(s, g).text, g.level%2 != 0; {
		case !rtl || !codeHalf.MatchString(text):
			pieces = append(pieces, fromTheLeft(text, rtl))
		case g.flags&inseparable != 0:
			pieces = slices.Insert(pieces, len(pieces)-1, text)
		default:
			pieces = append(pieces, text)
		}
	}
	return strings.Join(pieces, "")
}

// wrap returns the text of each line, at a size of 10.
func wrap(s *Session, text string, width float64) []string {
	var lines []string
	for _, line := range s.Break(nil, s.Shape(text, Regular, 10), width) {
		lines = append(lines, textOf(s, s.glyphs[line.start:line.end]))
	}
	return lines
}

// fromLeft returns the characters of a text's only line as they stand on the page.
func fromLeft(s *Session, text Text) string {
	glyphs, _ := s.onPage(&s.Break(nil, text, text.Width)[0])
	var page strings.Builder
	for _, g := range glyphs {
		if g.flags&undrawn == 0 {
			page.WriteString(symbolOf(s, g).text)
		}
	}
	return page.String()
}
