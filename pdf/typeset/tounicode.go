package typeset

import (
	"unicode/utf16"

	"vidimus/internal/pdffile"
)

const (
	cmapStart = `/CIDInit/ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def
/CMapName/Adobe-Identity-UCS def/CMapType 2 def
1 begincodespacerange
<00><FF>
endcodespacerange
`
	cmapEnd = "endcmap CMapName currentdict/CMap defineresource pop end end"
)

// appendMainToUnicode appends the map from the main fonts' codes to their text.
func appendMainToUnicode(dst []byte, extra []rune) []byte {
	dst = append(dst, cmapStart+"1 beginbfrange\n<20><7E><0020>\nendbfrange\n"...)
	dst = appendMappings(dst, len(extra), func(i int) (byte, string) { return byte(firstExtraCode + i), string(extra[i]) })
	return append(dst, cmapEnd...)
}

// appendToUnicode appends the map from another font's codes to their text.
func appendToUnicode(dst []byte, symbols []*symbol, codes []byte) []byte {
	dst = appendMappings(append(dst, cmapStart...), len(codes), func(i int) (byte, string) { return codes[i], symbols[codes[i]-firstCode].text })
	return append(dst, cmapEnd...)
}

func appendMappings(dst []byte, count int, mapping func(i int) (code byte, text string)) []byte {
	const maxEntries = 100 // in one section of a CMap
	for start := 0; start < count; start += maxEntries {
		end := min(start+maxEntries, count)
		dst = append(pdffile.AppendInt(dst, end-start), " beginbfchar\n"...)
		for i := start; i < end; i++ {
			code, text := mapping(i)
			dst = append(appendHex(append(dst, '<'), code), "><"...)
			for _, r := range text {
				var units [2]uint16
				for _, unit := range utf16.AppendRune(units[:0], r) {
					dst = appendHex(appendHex(dst, byte(unit>>8)), byte(unit))
				}
			}
			dst = append(dst, ">\n"...)
		}
		dst = append(dst, "endbfchar\n"...)
	}
	return dst
}

func appendHex(dst []byte, b byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, digits[b>>4], digits[b&15])
}
