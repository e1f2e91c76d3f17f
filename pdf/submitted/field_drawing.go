package submitted

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"vidimus/internal/pdffile"
	"vidimus/pdf/canvas"
)

const (
	dingbats = "ZapfDingbats"
	// minFieldSize is the smallest text, in points, that a value is shrunk to so that all of it shows.
	minFieldSize = 3
	// The space between a field's border and its text, and above the first of several lines.
	fieldInset, topInset = 2, 3
)

// fieldDrawing is an appearance for a widget that has none to rely on, laid out as viewers would.
type fieldDrawing struct {
	operators     []byte
	font          *fieldFont
	width, height float64 // upright
	border        float64

	unspelled string // a value that is left to the Typesetter
	size      float64
}

type fieldFont struct {
	dict      pdffile.Value // the form's own, or null
	standard  string
	widths    *canvas.Widths
	isWinAnsi bool // it spells more than ASCII
}

func (f *fieldFont) width(text []byte) (ems float64) {
	for _, code := range text {
		ems += f.widths[code]
	}
	return ems
}

// drawFrame draws the background and the border, and turns the coordinates so that text is upright.
func drawFrame(a *annotation, f field) *fieldDrawing {
	look, width, height := a.dict.Get("MK"), a.rect.width(), a.rect.height()
	g := &fieldDrawing{width: width, height: height}
	style := f[0].Get("BS")
	if border := f[0].Get("Border").Items(); style.Kind == pdffile.Dict && style.Entry("W").Kind != pdffile.Null {
		g.border = style.Get("W").Float()
	} else if len(border) >= 3 {
		g.border = border[2].Resolve().Float()
	} else if style.Kind == pdffile.Dict || look.Entry("BC").Kind != pdffile.Null {
		g.border = 1
	}
	g.border = max(0, min(g.border, width/4, height/4))
	if fill := appendColor(nil, look.Get("BG"), "g", "rg", "k"); fill != nil {
		g.operators = append(appendHundredths(fill, 0, 0, width, height), "re f 0 g\n"...)
	}
	if pen := appendColor(nil, look.Get("BC"), "G", "RG", "K"); pen != nil && g.border > 0 {
		g.operators = append(appendHundredths(append(g.operators, pen...), g.border), "w "...)
		if half := g.border / 2; style.Get("S").Is("U") {
			g.operators = append(appendHundredths(append(g.operators, "0 0 m "...), width, 0), "l S\n"...)
		} else {
			g.operators = append(appendHundredths(g.operators, half, half, width-g.border, height-g.border), "re s\n"...)
		}
	}
	if quarters := int(look.Get("R").Float()) / 90 & 3; quarters != 0 {
		if quarters%2 == 1 {
			g.width, g.height = height, width
		}
		turned := turn(quarters)
		g.operators = turned.Then(stretch(turned.bound(Box{0, 0, g.width, g.height}), Box{0, 0, width, height})).Append(g.operators)
	}
	return g
}

func appendHundredths(dst []byte, numbers ...float64) []byte {
	for _, n := range numbers {
		dst = appendExact(dst, math.Round(n*100)/100)
	}
	return dst
}

func appendColor(dst []byte, color pdffile.Value, gray, rgb, cmyk string) []byte {
	operator := map[int]string{1: gray, 3: rgb, 4: cmyk}[len(color.Items())]
	if operator == "" {
		return dst
	}
	return append(append(appendExact(dst, color.Floats()...), operator...), ' ')
}

// textStyle reads a default appearance (ISO 32000-1, 12.7.3.3). A size of 0 asks for text that fills the field.
func (f field) textStyle() (font string, size float64, color []byte) {
	var numbers []float64
	for word := range strings.FieldsSeq(strings.ReplaceAll(f.get("DA").Text(), "/", " /")) {
		if n, err := strconv.ParseFloat(word, 64); err == nil && math.Abs(n) < math.MaxInt16 {
			numbers = append(numbers, n)
			continue
		}
		if name, isName := strings.CutPrefix(word, "/"); isName {
			font = name
		} else if word == "Tf" && len(numbers) == 1 {
			size = math.Abs(numbers[0])
		} else if operands := map[string]int{"g": 1, "rg": 3, "k": 4}[word]; operands > 0 && len(numbers) == operands {
			color = append(append(appendExact(nil, numbers...), word...), ' ')
		}
		numbers = numbers[:0]
	}
	return font, size, color
}

// fontOf returns the font that a field names, if that is sure to have the letters of ASCII, or else Helvetica.
func (d *Document) fontOf(f field, name string) *fieldFont {
	dict := f.get("DR").Get("Font").Get(name)
	if dict.Kind != pdffile.Dict {
		dict = f[len(f)-1].Get("DR").Get("Font").Get(name)
	}
	if font := d.fonts[dict.Identity()]; font != nil {
		return font
	}
	base, encoding := dict.Get("BaseFont").Name(), dict.Get("Encoding")
	font := &fieldFont{dict: dict, widths: canvas.StandardWidths(base), isWinAnsi: encoding.Is("WinAnsiEncoding")}
	isSimple, isEmbedded := dict.Get("Subtype").Is("Type1") || dict.Get("Subtype").Is("TrueType"), dict.Entry("FontDescriptor").Kind != pdffile.Null
	if !isSimple || strings.Contains(base, "+") || base == dingbats || base == "Symbol" || isEmbedded && encoding.Kind != pdffile.Name {
		font = standardFont("Helvetica")
	} else if widths, first := dict.Get("Widths"), dict.Get("FirstChar").Int(); first >= 0 && first+len(widths.Items()) <= len(font.widths) && widths.Kind == pdffile.Array {
		font.widths = new(canvas.Widths)
		for i, width := range widths.Floats() {
			font.widths[first+i] = width / 1000
		}
	}
	d.fonts[dict.Identity()] = font
	return font
}

func standardFont(name string) *fieldFont {
	return &fieldFont{standard: name, widths: canvas.StandardWidths(name), isWinAnsi: true}
}

// spells reports whether the font has every character of a text in WinAnsiEncoding.
func (f *fieldFont) spells(text []byte) bool {
	for _, code := range text {
		if code != '\n' && (f.widths[code] <= 0 || code > '~' && !f.isWinAnsi) {
			return false
		}
	}
	return true
}

func (d *Document) drawButton(a *annotation, f field, on bool) *fieldDrawing {
	g, caption := drawFrame(a, f), a.dict.Get("MK").Get("CA")
	const tick, dot = "4", "l" // in ZapfDingbats
	name, size, color := f.textStyle()
	text, font := caption.Text(), standardFont(dingbats)
	switch {
	case f.has(flagPushButton):
		font = d.fontOf(f, name)
	case !on:
		return g
	case len(text) != 1 && f.has(flagRadio):
		text = dot
	case len(text) != 1:
		text = tick
	}
	if code, err := charmap.Windows1252.NewEncoder().Bytes([]byte(text)); err == nil && len(code) > 0 && font.spells(code) {
		const centred = 1
		g.font = font
		g.appendLine(code, g.sizeOfLine(size, font.width(code)), centred, color)
	}
	return g
}

func (d *Document) drawText(a *annotation, f field, text string) (*fieldDrawing, error) {
	g := drawFrame(a, f)
	if strings.TrimSpace(text) == "" {
		return g, nil
	}
	const layoutCost = 64 // a text is laid out at many sizes
	if err := d.File.Charge(layoutCost * len(text)); err != nil {
		return nil, err
	}
	if f.get("FT").Is("Tx") && f.has(flagPassword) {
		text = strings.Repeat("*", utf8.RuneCountInString(text))
	}
	name, size, color := f.textStyle()
	// No layout fits more than this, so none is tried on a text that may be huge.
	const narrowest = 0.2 // of an em
	fits := float64(utf8.RuneCountInString(text))*narrowest*minFieldSize*minFieldSize <= g.width*g.height
	code, err := charmap.Windows1252.NewEncoder().Bytes([]byte(text))
	if g.font = d.fontOf(f, name); !g.font.spells(code) {
		g.font = standardFont("Helvetica")
	}
	cells, align := f.get("MaxLen").Int(), f.get("Q").Int()
	switch {
	case !fits:
	case err != nil || !g.font.spells(code):
		const usualSize = 10
		g.operators, g.unspelled, g.size = append(append(g.operators, color...), ' '), text, cmp.Or(size, usualSize)
		fits = float64(utf8.RuneCountInString(text))*minFieldSize*minFieldSize <= g.width*g.height
	case f.has(flagComb) && len(code) <= cells && !strings.Contains(text, "\n"):
		fits = g.appendComb(code, cells, size, color)
	case f.has(flagMultiline) || strings.Contains(text, "\n"):
		fits = g.appendLines(code, size, align, color)
	default:
		fitted := g.sizeOfLine(size, g.font.width(code))
		if fits = fitted >= minFieldSize || fitted == size; fits {
			g.appendLine(code, fitted, align, color)
		} else {
			fits = g.appendLines(code, size, align, color)
		}
	}
	if !fits {
		return nil, refusal(fmt.Sprintf("has a value in the field %q that is too long to be shown in it; shorten the value, or flatten the form", f.name()))
	}
	return g, nil
}

func (g *fieldDrawing) room() float64 { return g.width - 2*(g.border+fieldInset) }

// sizeOfLine returns the size that was asked for, unless a line of so many ems would be cut off at that size.
func (g *fieldDrawing) sizeOfLine(asked, ems float64) float64 {
	largest := min(g.height-2*g.border, g.room()/ems)
	if asked > 0 && asked <= min(g.height, (g.room()+fieldInset)/ems) {
		return asked
	}
	return math.Floor(largest)
}

func (g *fieldDrawing) appendLine(text []byte, size float64, align int, color []byte) {
	g.show(text, size, g.start(g.font.width(text)*size, align), g.baseline(size), color)
}

func (g *fieldDrawing) baseline(size float64) float64 { return g.height/2 - 0.4*size }

func (g *fieldDrawing) start(width float64, align int) float64 {
	return g.border + fieldInset + (g.room()-width)*float64(max(0, min(align, 2)))/2
}

func (g *fieldDrawing) show(text []byte, size, x, y float64, color []byte) {
	g.operators = append(appendHundredths(append(append(g.operators, color...), "BT /F "...), size), "Tf "...)
	g.operators = append(hex.AppendEncode(append(appendHundredths(g.operators, x, y), "Td <"...), text), ">Tj ET\n"...)
}

// appendComb sets each character in a cell of its own.
func (g *fieldDrawing) appendComb(text []byte, cells int, size float64, color []byte) (fits bool) {
	pitch := (g.width - 2*g.border) / float64(cells)
	if size == 0 || size > g.height {
		size = math.Floor(min(g.height-2*g.border, pitch))
	}
	for i := range text {
		g.show(text[i:i+1], size, g.border+pitch*(float64(i)+0.5)-g.font.widths[text[i]]*size/2, g.baseline(size), color)
	}
	return size >= minFieldSize
}

// appendLines wraps a text, at the largest size up to the one asked for at which all of it shows.
func (g *fieldDrawing) appendLines(text []byte, asked float64, align int, color []byte) (fits bool) {
	const usualSize, descent = 12, 0.2
	text = bytes.TrimRight(text, "\n ")
	for size := min(cmp.Or(asked, usualSize), g.height); size >= minFieldSize; size = min(size-0.5, size*0.95) {
		lines := g.wrap(text, g.room()/size)
		if len(lines) == 1 && topInset+(1+descent)*size > g.height && g.font.width(text)*size <= g.room() {
			g.appendLine(text, size, align, color)
			return true
		}
		if topInset+(float64(len(lines))+descent)*size <= g.height && size <= g.room() {
			for i, line := range lines {
				g.show(line, size, g.start(g.font.width(line)*size, align), g.height-topInset-float64(i+1)*size, color)
			}
			return true
		}
	}
	return false
}

// wrap breaks lines at spaces, or anywhere in a word that is longer than a line.
func (g *fieldDrawing) wrap(text []byte, ems float64) (lines [][]byte) {
	for paragraph := range bytes.SplitSeq(text, []byte("\n")) {
		start, space, width := 0, -1, 0.0
		for i, code := range paragraph {
			if code == ' ' {
				space = i
			}
			if width += g.font.widths[code]; width <= ems || i == start {
				continue
			}
			end, next := i, i
			if space > start {
				end, next = space, space+1
			}
			lines, start = append(lines, paragraph[start:end]), next
			width = g.font.width(paragraph[start : i+1])
		}
		lines = append(lines, paragraph[start:])
	}
	return lines
}
