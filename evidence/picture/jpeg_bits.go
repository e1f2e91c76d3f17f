package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// huffman is one of a JPEG's code tables (T.81, annex C).
type huffman struct {
	short   [1 << shortBits]struct{ length, symbol uint8 } // by the next bits; length 0 for a longer code
	limit   [17]int                                        // by length: the first code that is not of this length
	offset  [17]int                                        // by length: from a code to its place in symbols
	symbols []byte
}

const shortBits = 10

var errHuffmanTable = errors.New("a Huffman table is missing or invalid")

// readHuffman reads the counts of codes by length and then their symbols, and returns what follows.
func readHuffman(data []byte) (table *huffman, rest []byte, err error) {
	if len(data) < 16 {
		return nil, nil, errHuffmanTable
	}
	table = &huffman{symbols: data[16:]}
	code, used := 0, 0
	for length := 1; length <= 16; length++ {
		count := int(data[length-1])
		if code+count > 1<<length || used+count > len(table.symbols) {
			return nil, nil, errHuffmanTable
		}
		table.offset[length], table.limit[length] = used-code, code+count
		if spare := shortBits - length; spare >= 0 {
			for bits := code << spare; bits < (code+count)<<spare; bits++ {
				table.short[bits].length, table.short[bits].symbol = uint8(length), table.symbols[bits>>spare+used-code]
			}
		}
		code, used = (code+count)<<1, used+count
	}
	return table, table.symbols[used:], nil
}

// bitReader reads a scan's data up to the next restart marker. Past it, it reads zeros and goes into debt.
type bitReader struct {
	data    []byte
	bits    uint64 // the next bit is the highest
	count   int    // of bits; negative once more were taken than there are
	invalid bool   // a code was in no table
}

func (r *bitReader) failed() bool { return r.count < 0 || r.invalid }

// fill makes at least 32 bits ready, which is enough for a code and the value after it.
func (r *bitReader) fill() {
	if len(r.data) >= 4 && r.count >= 0 {
		const ones, highs = 0x01010101, 0x80808080
		if word := binary.BigEndian.Uint32(r.data); (^word-ones)&word&highs == 0 { // no byte is 0xff
			r.bits, r.count, r.data = r.bits|uint64(word)<<(32-r.count), r.count+32, r.data[4:]
			return
		}
	}
	for r.count >= 0 && r.count <= 56 && len(r.data) > 0 {
		next, size := r.data[0], 1
		if next == 0xff {
			if size = 2; len(r.data) < 2 || r.data[1] != 0 {
				return
			}
		}
		r.bits, r.count, r.data = r.bits|uint64(next)<<(56-r.count), r.count+8, r.data[size:]
	}
}

// take returns the next bits, which symbol has made ready.
func (r *bitReader) take(count uint8) int {
	value := int(r.bits >> 1 >> (63 - count&31))
	r.bits, r.count = r.bits<<(count&31), r.count-int(count)
	return value
}

func (r *bitReader) skip(count int) {
	for ; count > 0; count -= 16 {
		if r.count < 32 {
			r.fill()
		}
		r.take(uint8(min(count, 16)))
	}
}

func (r *bitReader) symbol(table *huffman) uint8 {
	if r.count < 32 {
		r.fill()
	}
	if code := table.short[r.bits>>(64-shortBits)]; code.length != 0 {
		r.take(code.length)
		return code.symbol
	}
	for length := shortBits + 1; length <= 16; length++ {
		if code := int(r.bits >> (64 - length)); code < table.limit[length] {
			r.take(uint8(length))
			return table.symbols[code+table.offset[length]]
		}
	}
	r.invalid = true
	return 0
}

// restart passes over the marker that must follow the nth interval, counted from 0.
func (r *bitReader) restart(n int) {
	_, marker, _ := bytes.Cut(r.data, []byte{0xff})
	for len(marker) > 0 && marker[0] == 0xff { // padding
		marker = marker[1:]
	}
	rest, found := bytes.CutPrefix(marker, []byte{markerRestart + byte(n%8)})
	*r = bitReader{data: rest, invalid: !found}
}
