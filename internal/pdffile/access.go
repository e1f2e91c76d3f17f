package pdffile

import (
	"bytes"
	"iter"
	"math"
	"strconv"
)

// Pairs is Entries with the keys as names, which allocates nothing.
func (v Value) Pairs() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if v.Kind != Dict && v.Kind != Stream || !v.file.spend(len(v.items)) {
			return
		}
		for i := 0; i < len(v.items) && yield(v.items[i], v.items[i+1]); i += 2 {
		}
	}
}

// Key is Name for a switch, which allocates nothing. The result may not be changed.
func (v Value) Key() []byte {
	if v.Kind != Name {
		return nil
	}
	return v.name()
}

// List returns an array's elements, or any other value but null as a list of one.
func (v Value) List() []Value {
	if v.Kind == Array || v.Kind == Null {
		return v.Items()
	}
	return []Value{v}
}

// Float returns a number, within the range that viewers can hold, or 0 for anything else.
func (v Value) Float() float64 {
	if v.Kind != Keyword || !isNumber(v.Raw) {
		return 0
	}
	n, _ := strconv.ParseFloat(string(v.Raw), 64) // too large a one is infinite
	return max(math.MinInt32, min(n, math.MaxInt32))
}

// Floats returns the numbers of an array.
func (v Value) Floats() []float64 {
	if v.Kind != Array {
		return nil
	}
	const parsingCost = 32
	v.file.spend(parsingCost * len(v.items))
	numbers := make([]float64, len(v.items))
	for i, item := range v.items {
		numbers[i] = item.Resolve().Float()
	}
	return numbers
}

// IsTrue reports whether v is that boolean.
func (v Value) IsTrue() bool { return string(v.Raw) == "true" }

// Identity is the same for two values that are one place in a file, and nil for null.
func (v Value) Identity() *byte {
	if len(v.Raw) == 0 {
		return nil
	}
	return &v.Raw[0]
}

// Tree returns the keys and values, in turn, of a name tree or a number tree (ISO 32000-1, 7.9.6 and 7.9.7), whose
// leaves hold them under key. It reports whether the tree is one, with no node met twice.
func (v Value) Tree(key string) (pairs []Value, sound bool) {
	seen, sound := map[*byte]bool{}, true
	for pending := []Value{v}; len(pending) > 0; {
		node := pending[len(pending)-1].Resolve()
		if pending = pending[:len(pending)-1]; node.Kind != Dict {
			continue
		}
		if seen[node.Identity()] {
			sound = false
			continue
		}
		seen[node.Identity()] = true
		leaves, kids := node.Get(key).Items(), node.Get("Kids").Items()
		node.file.spend(valueCost * (len(leaves) + len(kids)))
		pairs = append(pairs, leaves[:len(leaves)&^1]...)
		for i := range kids {
			pending = append(pending, kids[len(kids)-1-i])
		}
	}
	return pairs, sound
}

// pdfDocHigh is PDFDocEncoding from 0x80 to 0xA0. Above that it is Latin-1 (ISO 32000-1, D.2).
var pdfDocHigh = []rune("•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\ufffd€")

func decodePDFDoc(text []byte) string {
	runes := make([]rune, len(text))
	for i, c := range text {
		if runes[i] = rune(c); 0x80 <= c && c <= 0xa0 {
			runes[i] = pdfDocHigh[c-0x80]
		}
	}
	return string(runes)
}

func hasByteOrderMark(text []byte) bool {
	return bytes.HasPrefix(text, []byte("\xfe\xff")) || bytes.HasPrefix(text, []byte("\xff\xfe"))
}
