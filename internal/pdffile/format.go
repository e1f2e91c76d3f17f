package pdffile

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// AppendInt appends an integer. A file holds thousands of small ones, which skip strconv.
func AppendInt(dst []byte, n int) []byte {
	switch u := uint(n); {
	case u < 10:
		return append(dst, '0'+byte(u))
	case u < 100:
		return append(dst, '0'+byte(u/10), '0'+byte(u%10))
	case u < 1000:
		return append(dst, '0'+byte(u/100), '0'+byte(u/10%10), '0'+byte(u%10))
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

// AppendNumbers appends each number to three decimals at most, and a space after it.
func AppendNumbers(dst []byte, numbers ...float64) []byte {
	for _, number := range numbers {
		thousandths := int(math.Round(number * 1000))
		if thousandths < 0 {
			dst, thousandths = append(dst, '-'), -thousandths
		}
		if thousandths == 0 || thousandths >= 1000 {
			dst = AppendInt(dst, thousandths/1000)
		}
		if rest := thousandths % 1000; rest > 0 {
			dst = append(dst, '.')
			for ; rest > 0; rest = rest % 100 * 10 {
				dst = append(dst, '0'+byte(rest/100))
			}
		}
		dst = append(dst, ' ')
	}
	return dst
}

// Clip shortens text that only names something, such as a bookmark, to at most limit characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	count, cut := 0, 0
	for i := range text {
		if count++; count == limit {
			cut = i
		} else if count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// maxTextLength keeps any text, at four bytes a character, within the 32,767 bytes of ISO 19005-3, 6.1.13.
const maxTextLength = 8000

// Text writes a text string.
func (w *Writer) Text(text string) *Writer {
	w.buf = AppendTextString(w.buf, text)
	return w
}

// AppendTextString is [Writer.Text] for a content stream.
func AppendTextString(dst []byte, text string) []byte {
	text = Clip(text, maxTextLength)
	if isASCII(text) && !strings.ContainsAny(text, `()\`) {
		return append(append(append(dst, '('), text...), ')')
	}
	var encoded [128]byte
	return append(hex.AppendEncode(append(dst, '<'), AppendText(encoded[:0], text)), '>')
}

// AppendText appends the bytes of a text string, which are what a name tree is sorted by.
func AppendText(dst []byte, text string) []byte {
	if isASCII(text) {
		return append(dst, text...)
	}
	dst = append(dst, 0xfe, 0xff)
	for _, r := range text {
		var units [2]uint16
		for _, unit := range utf16.AppendRune(units[:0], r) {
			dst = append(dst, byte(unit>>8), byte(unit))
		}
	}
	return dst
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// Date writes a date string, in UTC.
func (w *Writer) Date(t time.Time) *Writer {
	w.buf = t.UTC().AppendFormat(append(w.buf, "(D:"...), "20060102150405")
	return w.Raw("Z)")
}
