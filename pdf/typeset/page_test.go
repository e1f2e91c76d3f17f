package typeset

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// file is the least PDF that shows a page.
type file struct {
	bytes   []byte
	offsets []int
}

func (f *file) Object(body []byte) int {
	f.offsets = append(f.offsets, len(f.bytes))
	f.bytes = fmt.Appendf(f.bytes, "%d 0 obj\n%s\nendobj\n", len(f.offsets), body)
	return len(f.offsets)
}

func (f *file) Stream(entries, data []byte) int {
	return f.Object(fmt.Appendf(nil, "<<%s/Length %d>>stream\n%s\nendstream", entries, len(data), data))
}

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

	f := &file{bytes: []byte("%PDF-1.7\n")}
	content := f.Stream(nil, s.Draw(nil, lines, frame))
	fonts := s.WriteFonts(nil, f)
	page := f.Object(fmt.Appendf(nil, "<</Type/Page/Parent %d 0 R/MediaBox[0 0 %d %d]/Contents %d 0 R/Resources<</Font<<%s>>>>>>",
		len(f.offsets)+2, width+2*margin, height, content, fonts))
	pages := f.Object(fmt.Appendf(nil, "<</Type/Pages/Count 1/Kids[%d 0 R]>>", page))
	root := f.Object(fmt.Appendf(nil, "<</Type/Catalog/Pages %d 0 R>>", pages))
	out := fmt.Appendf(f.bytes, "xref\n0 %d\n0000000000 65535 f \n", root+1)
	for _, offset := range f.offsets {
		out = fmt.Appendf(out, "%010d 00000 n \n", offset)
	}
	out = fmt.Appendf(out, "trailer<</Size %d/Root %d 0 R>>\nstartxref\n%d\n%%%%EOF\n", root+1, root, len(f.bytes))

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

func symbolOf(s *Session, g glyph) *symbol {
	if g.font < uint16(styleCount) {
		return alphabets[g.font]().ascii()[g.code-firstCode]
	}
	return s.codes.fonts[g.font].symbols[g.code-firstCode]
}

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
