package pdffile

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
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

func TestStreamsAreCompressedUnlessThatMakesThemLonger(t *testing.T) {
	var w Writer
	w.EndCompressed([]byte("sho"), []byte("rt"))
	assert.Equal(t, "/Length 5>>\nstream\nshort\nendstream\nendobj\n", string(w.buf))

	w.buf = nil
	w.EndCompressed([]byte(strings.Repeat("again ", 1000)))
	assert.True(t, strings.HasPrefix(string(w.buf), "/Filter/FlateDecode/Length "))
	assert.Less(t, len(w.buf), 150)
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	var w Writer // used again for each file
	rapid.Check(t, func(t *rapid.T) {
		// Long texts fill several object streams.
		text := rapid.Custom(func(t *rapid.T) string {
			return strings.Repeat(rapid.StringOfN(rapid.RuneFrom([]rune("ab (\\é😀")), 0, 8, -1).Draw(t, "text"), rapid.SampledFrom([]int{1, 900}).Draw(t, "times"))
		})
		texts := rapid.SliceOfN(text, 1, 60).Draw(t, "texts")
		w.Start(nil)
		first := w.Reserve(len(texts))
		refs := make([]Ref, len(texts))
		for i := range refs {
			refs[i] = first + Ref(i)
		}
		for _, ref := range rapid.Permutation(refs).Draw(t, "order") {
			text := texts[ref-first]
			switch rapid.IntRange(0, 3).Draw(t, "form") {
			case 0:
				w.Begin(ref).Raw("<</T").Text(text).EndCompressed([]byte(text))
			case 1:
				w.Begin(ref).Raw("<</T").Text(text).Raw(">>").End()
			default:
				w.BeginPacked(ref).Raw("<</T").Text(text).Raw(">>").End()
			}
		}
		original, err := Open(w.Finish(first, first, [16]byte{}))
		require.NoError(t, err)

		update, replaced := original.Update(0), rapid.SampledFrom(refs).Draw(t, "replaced")
		update.Put(int(replaced), []byte("<</T(new)>>"))
		texts[replaced-first] = "new"
		added := update.Next()
		for _, text := range texts {
			update.AddStream([]byte(text))
		}
		file, err := Open(update.Finish())
		require.NoError(t, err)
		for i, text := range texts {
			object := file.Object(int(refs[i]))
			require.Equal(t, text, object.Get("T").Text())
			if object.Kind == Stream {
				require.Equal(t, text, string(object.Data()))
			}
			require.Equal(t, text, string(file.Object(int(added)+i).Data()))
		}
		_, err = file.ChangesSince(original)
		require.NoError(t, errors.Join(err, file.Err()))
	})
}

func TestACrossReferenceStreamMayNotDependOnOtherObjects(t *testing.T) {
	var w Writer
	w.Start(nil)
	parameters := w.New()
	w.Raw("<</Predictor 12/Columns 8>>").End()
	for range 20 {
		w.NewPacked()
		w.Raw("[]").End()
	}
	file := string(w.Finish(parameters, parameters, [16]byte{}))
	_, err := Open([]byte(file))
	require.NoError(t, err)
	_, err = Open([]byte(strings.Replace(file, "/DecodeParms<</Predictor 12/Columns 8>>", "/DecodeParms 1 0 R", 1)))
	require.ErrorContains(t, err, "bad cross-reference stream")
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

func TestADictionaryIsWrittenAgainWithoutNeedlessSpace(t *testing.T) {
	var w Writer
	w.Start(nil)
	ref := w.New()
	w.Raw("<< /A /B % note\n /C [ 1 2.5 (a ) /  7 null 1 0 R << /D true >> ] /Old 1 >>").End()
	file, err := Open(w.Finish(ref, ref, [16]byte{}))
	require.NoError(t, err)
	assert.Equal(t, "<</A/B/C[1 2.5(a )/ 7 null 1 0 R<</D true>>]/New 2>>", string(file.Catalog().With(Entry{Key: "Old"}, Entry{"New", []byte("2")})))
}
