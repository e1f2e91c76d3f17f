package typeset

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(2027, 1)) }

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// randomText mixes pieces of real lines, syntax, rows of one character, and characters from all over Unicode.
func randomText(random *rand.Rand) string {
	var text []rune
	for range random.IntN(12) {
		switch random.IntN(6) {
		case 0:
			text = append(text, pick(random, []rune("  \t\n\r()[]\\-/\u200B\u200C\u200D\u200F\u202E\u202B\u202C\u2068\u2069\uF0A7\uFE0F\u0301\u00AD\x00")))
		case 1:
			text = append(text, random.Int32N(pick(random, []rune{0x100, 0x1100, 0x3400, 0x20000, unicode.MaxRune})))
		case 2:
			line := []rune(pick(random, leftToRightLines))
			text = append(text, []rune(strings.Repeat(string(pick(random, line)), random.IntN(150)))...)
		case 3:
			block := 0x80 * random.Int32N(0x32)
			for range 10 {
				text = append(text, block+random.Int32N(0x80))
			}
		default:
			line := []rune(pick(random, pick(random, [][]string{leftToRightLines, rightToLeftLines})))
			start := random.IntN(len(line))
			text = append(text, line[start:start+random.IntN(len(line)-start+1)]...)
		}
	}
	return string(text)
}

func TestAnyTextIsSetWhole(t *testing.T) {
	random := newRandom()
	for range 2000 {
		checkSetting(t, randomText(random), Style(random.IntN(int(styleCount))), 300*random.Float64())
	}
}

func TestLongParagraphsAreSetWhole(t *testing.T) {
	for _, piece := range []string{"عربي 12 (a) ", "本书。", "👍🏽", "क्", "\u0301", "(", "\x80"} {
		checkSetting(t, "א"+strings.Repeat(piece, 2*chunkBytes/len(piece)), Regular, 200)
	}
}

func FuzzSetting(f *testing.F) {
	for _, line := range append(leftToRightLines, rightToLeftLines...) {
		f.Add(line, uint8(0), uint8(60))
	}
	f.Fuzz(func(t *testing.T, text string, style, width uint8) {
		checkSetting(t, text, Style(style)%styleCount, float64(width))
	})
}

var (
	bulletMarks = symbolBullet + strings.Join(slices.Collect(maps.Values(wordBullets)), "")
	codePattern = regexp.MustCompile(`\[U\+([0-9A-F]{4,6})\]`)
	lineBreaks  = regexp.MustCompile("[\n\v\f\r\u0085\u2028\u2029]")
)

// canonical makes the text that was sent comparable with what was drawn, in which some characters are codes.
// Wrappers and Word's bullets have tests of their own.
func canonical(text string) string {
	text = string([]rune(text))
	for previous := ""; previous != text; {
		previous, text = text, codePattern.ReplaceAllStringFunc(text, func(code string) string {
			r, _ := strconv.ParseInt(code[3:len(code)-1], 16, 32)
			return string(rune(r))
		})
	}
	return string(slices.DeleteFunc([]rune(lineBreaks.ReplaceAllString(text, "")), func(r rune) bool {
		return isWrapper(r) || wordBullets[r] != "" || strings.ContainsRune(bulletMarks, r)
	}))
}

// checkSetting checks that nothing is lost, that lines fit, and that every code is one that PDF/A allows.
func checkSetting(t *testing.T, sent string, style Style, width float64) {
	s := sharedLibrary.Begin("en")
	defer s.End()
	text := s.Shape(sent, style, 10)
	lines := s.Break(nil, text, width)
	var drawn strings.Builder
	for _, line := range lines {
		glyphs := s.glyphs[line.start:line.end]
		pen, pieces := 0, 0
		for i, g := range glyphs {
			sym := symbolOf(s, g)
			if sym.text == "" || len([]rune(sym.text)) > 128 || strings.ContainsFunc(sym.text, isBarredFromToUnicode) {
				t.Fatalf("%+q has a code for %+q", sent, sym.text)
			}
			if pen += sym.Width + int(g.kerning); g.flags&blank == 0 && line.points(pen) > line.Width+1e-6 {
				t.Fatalf("%+q is drawn past the end of its line", sent)
			}
			if g.flags&(inseparable|blank) == 0 {
				pieces++
			} else if g.flags&inseparable != 0 && i == 0 {
				t.Fatalf("%+q is cut within a cluster", sent)
			}
		}
		drawn.WriteString(textOf(s, glyphs))
		if line.Width > width+0.001 && pieces > 1 {
			t.Fatalf("%+q has a line of %g in a width of %g", sent, line.Width, width)
		}
	}
	require.Equal(t, canonical(sent), canonical(drawn.String()))
	unwrapped := len(lineBreaks.FindAllString(strings.ReplaceAll(sent, "\r\n", "\n"), -1)) + 1
	require.Len(t, s.Break(nil, text, text.Width), unwrapped, "%+q", sent)
	s.Draw(nil, lines, Frame{})
	new(output).writeFonts(s)
}

func isBarredFromToUnicode(r rune) bool {
	return r == 0 || r == 0xFEFF || r == 0xFFFE || unicode.Is(unicode.Co, r)
}

// Each goroutine's sessions have met other documents before, and none of that may show.
func TestADocumentIsTheSameWhateverElseIsSet(t *testing.T) {
	random := newRandom()
	documents := make([][]string, 24)
	for i := range documents {
		documents[i] = []string{randomText(random), randomText(random), "直骨 लश ۴۷"}
	}
	set := func(library *Library, i int) string {
		s := library.Begin([]string{"en", "ja", "mr", "ur"}[i%4])
		defer s.End()
		var out output
		out.set(s, documents[i])
		return fmt.Sprintf("%s %s %s %s", out.content, out.resources, out.fonts, s.Warnings())
	}
	want := make([]string, len(documents))
	for i := range want {
		want[i] = set(&Library{}, i)
	}
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := range documents {
				i = (5*i + worker) % len(documents)
				assert.True(t, want[i] == set(sharedLibrary, i), "document %d differs", i)
			}
		})
	}
	group.Wait()
}

func TestEverNewWordsAndLanguagesAreForgotten(t *testing.T) {
	library, random := &Library{}, newRandom()
	for i := range 400 {
		s := library.Begin(string([]rune{'k' + rune(i/676), 'a' + rune(i/26%26), 'a' + rune(i%26)}))
		word := make([]rune, 60)
		for i := range word {
			word[i] = 'ա' + random.Int32N(30)
		}
		s.Shape(string(word), Regular, 10)
		require.LessOrEqual(t, len(s.shaper.wordClusters), maxWordClusters+len(word))
		require.LessOrEqual(t, len(s.shaper.caches), maxShapeCaches)
		s.End()
	}
}

func TestForgettingChangesNothingThatIsDrawn(t *testing.T) {
	library, random := &Library{}, newRandom()
	draw := func(texts ...string) string {
		s := library.Begin("en")
		defer s.End()
		var out output
		out.set(s, texts)
		require.LessOrEqual(t, len(s.shaper.wordClusters), maxWordClusters+maxWordRunes)
		require.LessOrEqual(t, s.shaper.cached, maxCachedClusters+maxWordRunes)
		return string(out.content)
	}
	texts := stringsOf(t, "world")
	want := draw(texts...)
	for range 4 {
		var flood []rune
		for range maxCachedClusters / 3 {
			flood = append(flood, '一'+random.Int32N(20_000), 'ա'+random.Int32N(30), 'ա'+random.Int32N(30))
		}
		draw(string(flood))
		require.Equal(t, want, draw(texts...))
	}
}
