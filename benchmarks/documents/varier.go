// Package documents makes the benchmarks' inputs: endless variations of any document, and large ones.
package documents

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"vidimus/evidence"
)

// Varier makes variations of one document. Each has new words, ids and times in the same places, so no cache can
// know it. A word that recurs within the document, as a name does, still recurs. It is safe for concurrent use.
type Varier struct {
	Name string

	seed     uint64
	size     int
	pieces   []piece
	words    [][]*alphabet // for each distinct word, what each of its characters is drawn from
	known    map[string]int
	alphabet alphabets
}

// piece is JSON that stays, followed by a word or a time that does not.
type piece struct {
	fixed []byte
	word  int // or none
	time  time.Time
}

const none = -1

var wordPattern = regexp.MustCompile(`[\p{L}\p{M}0-9]+`)

// Open returns the Varier of a file.
func Open(path string, seed uint64) (*Varier, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return New(strings.TrimSuffix(filepath.Base(path), ".json"), source, seed)
}

// New returns the Varier of a valid document.
func New(name string, source []byte, seed uint64) (*Varier, error) {
	if _, err := evidence.Parse(source); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	source = bytes.TrimPrefix(source, []byte("\ufeff"))
	v := &Varier{Name: name, seed: seed, size: len(source), pieces: []piece{{word: none}}, known: map[string]int{}, alphabet: alphabets{}}
	embeds := bytes.Contains(bytes.ToLower(source), []byte(`"content"`))
	decoder := jsontext.NewDecoder(bytes.NewBuffer(source))
	for copied := 0; ; {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			v.addFixed(source[copied:])
			return v, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if kind, length := decoder.StackIndex(decoder.StackDepth()); token.Kind() != '"' || kind == '{' && length%2 == 1 {
			continue // not a string, or a member's name
		}
		text, end := token.String(), int(decoder.InputOffset())
		member := strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(decoder.StackPointer().LastToken()))
		if add := v.treatment(member, embeds); add != nil {
			v.addFixed(source[copied : openingQuote(source, end)+1])
			add(text)
			copied = end - 1
		}
	}
}

// openingQuote finds the start of the string that ends just before end. A quote within a string follows a backslash.
func openingQuote(source []byte, end int) int {
	at := end - 2
	for source[at] != '"' || source[at-1] == '\\' {
		at--
	}
	return at
}

// treatment returns nil for a member whose value cannot change freely.
func (v *Varier) treatment(member string, embeds bool) func(string) {
	switch member {
	case "language", "timezone", "paper", "result", "mediatype", "content", "size":
		return nil
	case "sha256":
		if embeds { // it may have to agree with the content
			return nil
		}
		return v.addDigest
	case "at":
		return v.addTime
	}
	return v.addText
}

func (v *Varier) addFixed(json []byte) {
	last := &v.pieces[len(v.pieces)-1]
	last.fixed = append(last.fixed, json...)
}

func (v *Varier) addUnchanged(text string) {
	quoted, _ := jsontext.AppendQuote(nil, text) // it fails only on invalid UTF-8, which the decoder has refused
	v.addFixed(quoted[1 : len(quoted)-1])
}

func (v *Varier) addText(text string) {
	done := 0
	for _, span := range wordPattern.FindAllStringIndex(text, -1) {
		v.addUnchanged(text[done:span[0]])
		v.addWord(text[span[0]:span[1]], v.alphabet.of)
		done = span[1]
	}
	v.addUnchanged(text[done:])
}

func (v *Varier) addDigest(text string) {
	start := max(0, len(text)-64)
	v.addUnchanged(text[:start])
	v.addWord(text[start:], func(rune) *alphabet { return &hexDigits })
}

func (v *Varier) addWord(word string, alphabetOf func(rune) *alphabet) {
	var characters []*alphabet
	for _, r := range word {
		characters = append(characters, alphabetOf(r))
	}
	index, seen := v.known[word]
	if !seen {
		index, v.known[word], v.words = len(v.words), len(v.words), append(v.words, characters)
	}
	v.pieces[len(v.pieces)-1].word = index
	v.pieces = append(v.pieces, piece{word: none})
}

func (v *Varier) addTime(text string) {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil { // a looser spelling
		v.addUnchanged(text)
		return
	}
	v.pieces[len(v.pieces)-1].time = at
	v.pieces = append(v.pieces, piece{word: none})
}

// Variation returns the n-th variation, which depends only on n and the seed.
func (v *Varier) Variation(n int) []byte {
	random := rand.New(rand.NewPCG(v.seed, uint64(n)))
	earlier := time.Duration(random.IntN(5*365*24*60*60)) * time.Second
	out, written := make([]byte, 0, v.size+64), make([][]byte, len(v.words))
	for i := range v.pieces {
		p := &v.pieces[i]
		out = append(out, p.fixed...)
		switch {
		case !p.time.IsZero():
			out = p.time.Add(-earlier-time.Duration(random.IntN(60))*time.Second).AppendFormat(out, time.RFC3339Nano)
		case p.word == none:
		case written[p.word] != nil:
			out = append(out, written[p.word]...)
		default:
			start := len(out)
			for _, choices := range v.words[p.word] {
				out = utf8.AppendRune(out, choices.draw(random))
			}
			written[p.word] = out[start:]
		}
	}
	return out
}

// Batch returns the body of a batch call, with count variations from the first on.
func (v *Varier) Batch(first, count int) []byte {
	documents := make([][]byte, count)
	for i := range documents {
		documents[i] = v.Variation(first + i)
	}
	return fmt.Appendf(nil, `{"documents": [%s]}`, bytes.Join(documents, []byte(",")))
}

// WriteFiles makes a folder of variations.
func (v *Varier) WriteFiles(dir string, count int) error {
	err := os.MkdirAll(dir, 0o700)
	for n := 0; n < count && err == nil; n++ {
		err = os.WriteFile(filepath.Join(dir, fmt.Sprint(n, ".json")), v.Variation(n), 0o600)
	}
	return err
}
