package typeset

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"vidimus/internal/pdffile"
	"vidimus/internal/testenv"
)

// BenchmarkDocument sets every string of a sample, with its Latin letters and digits changed each time. With new words,
// the shaper remembers none from one document to the next.
func BenchmarkDocument(b *testing.B) {
	for _, run := range []struct {
		name, sample string
		newWords     bool
	}{{"signing-audit", "signing-audit", true}, {"world", "world", false}, {"world-new-words", "world", true}} {
		b.Run(run.name, func(b *testing.B) {
			documents := variations(b, run.sample)
			var out output
			set := func(i int) {
				s := sharedLibrary.Begin("en")
				if run.newWords {
					s.shaper.evictWords()
				}
				out.set(s, documents[i%len(documents)])
				s.End()
			}
			set(0)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				set(i)
			}
			b.ReportMetric(float64(len(out.content)), "content-B")
			b.ReportMetric(float64(len(out.fonts)), "font-B")
		})
	}
}

func BenchmarkParallel(b *testing.B) {
	documents := variations(b, "signing-audit")
	b.RunParallel(func(pb *testing.PB) {
		var out output
		for i := 0; pb.Next(); i++ {
			s := sharedLibrary.Begin("en")
			out.set(s, documents[i%len(documents)])
			s.End()
		}
	})
}

// output takes a document's operators and its fonts.
type output struct {
	content, resources, fonts []byte
	lines                     []Line
	objects                   pdffile.Writer
}

func (o *output) writeFonts(s *Session) {
	o.objects.Start(o.fonts[:0])
	o.resources = s.WriteFonts(o.resources[:0], &o.objects)
	o.fonts = o.objects.Finish(0, 0, [16]byte{})
}

func (o *output) set(s *Session, texts []string) {
	o.content = o.content[:0]
	var pen Pen
	for i, text := range texts {
		style := Regular
		if i == 0 {
			style = Bold
		}
		o.lines = s.Break(o.lines[:0], s.Shape(text, style, 9), 200)
		o.content = s.DrawWith(o.content, &pen, o.lines, Frame{X: 56, Baseline: 780 - 13.5*float64(i%50), Leading: 13.5})
	}
	o.writeFonts(s)
}

func variations(t testing.TB, sample string) [][]string {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	vary := func(r rune) rune {
		switch {
		case r > unicode.MaxASCII:
		case unicode.IsLower(r):
			return 'a' + random.Int32N(26)
		case unicode.IsDigit(r):
			return '0' + random.Int32N(10)
		}
		return r
	}
	values := stringsOf(t, sample)
	documents := make([][]string, 256)
	for i := range documents {
		for _, value := range values {
			documents[i] = append(documents[i], strings.Map(vary, value))
		}
	}
	return documents
}

// stringsOf returns the string values of a sample.
func stringsOf(t testing.TB, sample string) []string {
	t.Helper()
	var values []string
	decoder := jsontext.NewDecoder(bytes.NewReader(testenv.Sample(t, sample)))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return values
		}
		require.NoError(t, err)
		if parent, count := decoder.StackIndex(decoder.StackDepth()); token.Kind() == '"' && (parent != '{' || count%2 == 0) {
			values = append(values, token.String())
		}
	}
}
