package truetype

const (
	symbolBase = 0xF000 // where a symbolic font's cmap keeps one-byte codes (ISO 32000-1, 9.6.6.4)

	// Readers size their buffers by these, so they need only be large enough.
	maxPoints     = 8192
	maxContours   = 1024
	maxComponents = 512
	maxDepth      = 8

	fileChecksum = 0xB1B0AFBA
)

// appendTables wraps the glyphs in a font file: https://learn.microsoft.com/typography/opentype/spec/otff
// go-text's writer would serve, but that it neither aligns tables nor appends to a buffer.
func (w *Writer) appendTables(dst []byte, firstCode byte) []byte {
	count := len(w.hmtx) / 4
	first := symbolBase + int(firstCode)
	var cmap, head, hhea, maxp, post [56]byte
	tables := [...]struct {
		tag  string
		data []byte
	}{
		{"cmap", appendWords(cmap[:0],
			0, 1, 3, 0, 0, 12, // one subtable: Windows, symbolic
			4, 32, 0, 4, 4, 1, 0, // format 4, with one segment and the closing one
			first+w.coded-1, 0xFFFF, 0, first, 0xFFFF, 1-first, 1, 0, 0)},
		{"glyf", w.glyf},
		{"head", appendWords(head[:0],
			1, 0, 1, 0, 0, 0, 0x5F0F, 0x3CF5, 3, Em, // versions, checksum, magic number, flags
			0, 0, 0, 0, 0, 0, 0, 0, // dates
			w.ink.Left, w.ink.Bottom, w.ink.Right, w.ink.Top,
			0, 6, 2, 1, 0)}, // style, smallest size, direction, long offsets in loca
		{"hhea", appendWords(hhea[:0],
			1, 0, w.ink.Top, w.ink.Bottom, 0, w.widest, w.ink.Left, 0, w.ink.Right,
			1, 0, 0, 0, 0, 0, 0, 0, count)}, // an upright caret
		{"hmtx", w.hmtx},
		{"loca", w.loca},
		{"maxp", appendWords(maxp[:0],
			1, 0, count, maxPoints, maxContours, maxPoints, maxContours,
			1, 0, 0, 0, 0, 0, 0, maxComponents, maxDepth)}, // no hinting
		{"post", appendWords(post[:0], 3)[:32]}, // no glyph names
	}

	start := len(dst)
	dst = appendWords(dst, 1, 0, len(tables), 128, 3, 0)
	directory := len(dst)
	dst = append(dst, make([]byte, 16*len(tables))...)
	var adjustmentAt int
	var total uint32
	for i, table := range tables {
		at := len(dst)
		dst = append(dst, table.data...)
		dst = append(dst, make([]byte, -len(table.data)&3)...)
		sum := checksum(dst[at:])
		total += sum
		record := dst[directory+16*i:]
		copy(record, table.tag)
		be.PutUint32(record[4:], sum)
		be.PutUint32(record[8:], uint32(at-start))
		be.PutUint32(record[12:], uint32(len(table.data)))
		if table.tag == "head" {
			adjustmentAt = at + 8
		}
	}
	total += checksum(dst[start : directory+16*len(tables)])
	be.PutUint32(dst[adjustmentAt:], fileChecksum-total)
	return dst
}

func checksum(data []byte) uint32 {
	var sum uint32
	for ; len(data) >= 4; data = data[4:] {
		sum += be.Uint32(data)
	}
	return sum
}
