package typeset

import (
	"slices"
	"unicode/utf16"
)

// appendToUnicode appends the map from codes to their text.
func appendToUnicode(dst []byte, symbols []*symbol, codes []byte) []byte {
	const maxEntries = 100 // in one section of a CMap
	dst = append(dst, `/CIDInit/ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo<</Registry(Adobe)/Ordering(UCS)/Supplement 0>>def
/CMapName/Adobe-Identity-UCS def/CMapType 2 def
1 begincodespacerange
<00><FF>
endcodespacerange
`...)
	for section := range slices.Chunk(codes, maxEntries) {
		dst = append(appendNumbers(dst, len(section)), " beginbfchar\n"...)
		for _, code := range section {
			dst = append(appendHex(append(dst, '<'), code), "><"...)
			for _, r := range symbols[code-firstCode].text {
				var units [2]uint16
				for _, unit := range utf16.AppendRune(units[:0], r) {
					dst = appendHex(appendHex(dst, byte(unit>>8)), byte(unit))
				}
			}
			dst = append(dst, ">\n"...)
		}
		dst = append(dst, "endbfchar\n"...)
	}
	return append(dst, "endcmap CMapName currentdict/CMap defineresource pop end end"...)
}

func appendHex(dst []byte, b byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, digits[b>>4], digits[b&15])
}
