package pdffile

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withoutTable is a file whose third object is the one given, and that has no cross-references.
func withoutTable(t *testing.T, object string) Value {
	f, err := OpenLenient([]byte("%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<<>>endobj\n3 0 obj\n" + object))
	require.NoError(t, err)
	assert.True(t, f.Flaws().Damaged)
	return f.Object(3)
}

func TestTheLenientReaderTakesWhatViewersDo(t *testing.T) {
	for object, want := range map[string]string{
		"<</A 1/A 2>>endobj":                      "<</A 2>>",
		"<</A 1 junk/B 2/C>>":                     "<</A 1/B 2>>",
		"<</A 1>>endobj 3 1 obj<</A 2>>endobj":    "<</A 2>>",
		"4 0 R endobj 4 0 obj<</A 4>>endobj":      "<</A 4>>",
		"3 0 R endobj":                            "<<>>",
		"<</A 1 endobj 4 0 obj<</Unfinished/No>>": "<<>>",
	} {
		assert.Equal(t, want, string(withoutTable(t, object).With()), object)
	}
	for _, object := range []string{
		"<</Length 99>>stream\r\ndata\r\nendstream endobj", "<<>>stream \rdata\nendstream", "<</Length 3 0 R>>%note\nstream\ndata\nendstream endobj",
	} {
		assert.Equal(t, "data", string(withoutTable(t, object).Data()), object)
	}
	const inner = "3 0 obj(an attached file's)endobj"
	assert.Equal(t, inner, string(withoutTable(t, "<<>>stream\n"+inner+"\nendstream endobj").Data()))
}

// The rows of a grey PNG are a PDF stream with predictors, which its encoder chooses row by row.
func TestPredictorsAreUndone(t *testing.T) {
	const side = 64
	picture, random := image.NewGray(image.Rect(0, 0, side, side)), rand.New(rand.NewPCG(1, 2))
	for i := range picture.Pix {
		x, y := i%side, i/side
		picture.Pix[i] = byte([]int{x * y, 3*x + y, x * x, 5*x + 7*y + random.IntN(9)}[y/16])
	}
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	_, data, _ := bytes.Cut(file.Bytes(), []byte("IDAT"))
	stream := withoutTable(t, fmt.Sprintf("<</Filter/FlateDecode/DecodeParms<</Predictor 15/Columns %d>>>>stream\n%s\nendstream", side, data))
	assert.Equal(t, picture.Pix, stream.Data())
}

func TestACopyOfADamagedStreamIsSound(t *testing.T) {
	deflated := Deflate(bytes.Repeat([]byte("0 0 m "), 100))
	stream := withoutTable(t, fmt.Sprintf("<</Filter/FlateDecode>>stream\n%s\nendstream", deflated[:len(deflated)-4]))
	var w Writer
	w.Start(nil)
	copier := NewCopier(&w, stream.file, func(Value) bool { return false })
	catalog := append(copier.Append([]byte("<</Copy "), stream), ">>"...)
	copier.Flush()
	root := w.New()
	w.Bytes(catalog).End()
	copied, err := Open(w.Finish(root, root, [16]byte{}))
	require.NoError(t, err)
	assert.Equal(t, stream.Data(), copied.Catalog().Get("Copy").Data())
	assert.NoError(t, copied.Err())
}

func TestOpenSavesCountsOnlyOperators(t *testing.T) {
	for content, want := range map[string]int{
		"q Q": 0, "Q Q q": 1, "q/Q gs(Q\\))Tj<51>Tj % Q\nq": 2, "q BI/W 1 ID \xff Q EI\xff\xff Q\nEI q": 2, "/P<</A(q)>>BDC": 0,
	} {
		assert.Equal(t, want, OpenSaves([]byte(content)), content)
	}
}
