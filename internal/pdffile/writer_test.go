package pdffile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNumbersAreShortAndExact(t *testing.T) {
	got := AppendNumbers(nil, 0, 7, 54, 595, 1000, 123456, 0.5, -0.05, 0.005, 12.3456, 0.9999, -0.0001)
	assert.Equal(t, "0 7 54 595 1000 123456 .5 -.05 .005 12.346 1 0 ", string(got))
}

func TestTextCannotLeaveItsString(t *testing.T) {
	for text, want := range map[string]string{
		"plain words": "(plain words)",
		"a)/b":        "<61292f62>",
		"é😀":          "<feff00e9d83dde00>",
		"a\nb":        "<feff0061000a0062>",
	} {
		var w Writer
		assert.Equal(t, want, string(w.Text(text).buf))
	}
}

func TestLongTextStaysWithinTheLimitOfPDFA(t *testing.T) {
	var w Writer
	assert.LessOrEqual(t, len(w.Text(strings.Repeat("😀", 20_000)).buf)/2, 32_767)
}

func TestClipCountsCharacters(t *testing.T) {
	assert.Equal(t, "ééé", Clip("ééé", 3))
	assert.Equal(t, "éé…", Clip("éééé", 3))
}

func TestStreamsAreCompressedOnlyIfThatHelps(t *testing.T) {
	var w Writer
	w.EndDeflated([]byte("short"))
	assert.Equal(t, "/Length 5>>\nstream\nshort\nendstream\nendobj\n", string(w.buf))

	plain := []byte(strings.Repeat("again ", 1000))
	w.buf = nil
	w.EndDeflated(plain)
	packed := Deflate(plain)
	assert.Equal(t, fmt.Sprintf("/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream\nendobj\n", len(packed), packed), string(w.buf))
}

func TestCrossReferencesCountFromTheStartOfTheFile(t *testing.T) {
	const before = "already in the buffer"
	var w Writer
	w.Start([]byte(before))
	late := w.Reserve(1)
	early := w.New()
	w.Text("early").End()
	w.Begin(late).Text("late").End()
	out := w.Finish(late, early, [16]byte{})

	file, found := strings.CutPrefix(string(out), before)
	require.True(t, found)
	read, err := Open([]byte(file))
	require.NoError(t, err)
	assert.Equal(t, "early", read.Trailer.Get("Info").Text())
	assert.Equal(t, "late", read.Catalog().Text())
}
