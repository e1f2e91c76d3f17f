package submitted

import (
	"slices"
	"strings"

	"vidimus/internal/pdffile"
)

// The flags of a field (ISO 32000-1, 12.7.4).
const (
	flagMultiline  = 1 << 12
	flagPassword   = 1 << 13
	flagRadio      = 1 << 15
	flagPushButton = 1 << 16
	flagCombo      = 1 << 17
	flagComb       = 1 << 24
)

// field is a widget, the fields above it and the form, each of which inherits from the next.
type field []pdffile.Value

func (d *Document) fieldOf(widget pdffile.Value) field {
	const maxDepth = 32
	var f field
	for node := widget; node.Kind == pdffile.Dict && len(f) < maxDepth; node = node.Get("Parent") {
		f = append(f, node)
	}
	return append(f, d.File.Catalog().Get("AcroForm"))
}

func (f field) get(key string) pdffile.Value {
	for _, node := range f {
		if v := node.Get(key); v.Kind != pdffile.Null {
			return v
		}
	}
	return pdffile.Value{}
}

func (f field) has(flag int) bool { return max(0, f.get("Ff").Int())&flag != 0 }

func (f field) name() string {
	var parts []string
	for _, node := range slices.Backward(f) {
		if part := node.Get("T").Text(); part != "" {
			parts = append(parts, part)
		}
	}
	return pdffile.Clip(strings.Join(parts, "."), 200)
}

func (f field) isFilled() bool {
	if f.get("FT").Is("Btn") {
		return f.get("V").Kind == pdffile.Name && !f.get("V").Is("Off")
	}
	return strings.TrimSpace(f.text()) != ""
}

// text returns the value of a text field, or the choices that were made, one to a line.
func (f field) text() string {
	var lines []string
	for _, value := range f.get("V").List() {
		value = value.Resolve()
		line := value.Text() + value.Name()
		switch value.Kind {
		case pdffile.Keyword:
			line = string(value.Raw)
		case pdffile.Stream:
			line = pdffile.DecodeText(value.Data())
		}
		for _, option := range f.get("Opt").Items() {
			if pair := option.Resolve().Items(); len(pair) == 2 && pair[0].Resolve().Text() == line {
				line = pair[1].Resolve().Text()
				break
			}
		}
		lines = append(lines, line)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ", "\x00", "").Replace(strings.Join(lines, "\n"))
}

// showField sees to it that a widget shows its field's value. Programs that fill in a form often leave the drawing to
// the viewer: they say so, or they write no appearance, or they leave the empty one.
func (d *Document) showField(a *annotation, f field) (err error) {
	for _, node := range f {
		d.shownFields[node.Identity()] = true
	}
	stale := f[len(f)-1].Get("NeedAppearances").IsTrue()
	switch kind := f.get("FT"); {
	case kind.Is("Btn"):
		state := f.buttonState()
		a.appearance = appearanceOf(a.dict, state)
		missing := a.appearance.Kind == pdffile.Null && (state != "Off" || a.dict.Entry("AP").Kind == pdffile.Null)
		if hasIcon := a.dict.Get("MK").Entry("I").Kind != pdffile.Null; missing || stale && !hasIcon {
			a.generated = d.drawButton(a, f, state != "Off")
		}
	case kind.Is("Tx"), kind.Is("Ch"):
		if text := f.text(); stale || a.appearance.Kind == pdffile.Null || strings.TrimSpace(text) != "" && !showsText(a.appearance) {
			a.generated, err = d.drawText(a, f, text)
		}
	case a.appearance.Kind == pdffile.Null:
		a.generated = drawFrame(a, f)
	}
	if a.generated != nil {
		if a.appearance = (pdffile.Value{}); len(a.generated.operators) == 0 {
			a.generated = nil
		} else if err == nil {
			err = d.File.Charge(len(a.generated.operators) + len(a.generated.unspelled))
		}
	}
	return err
}

// buttonState goes by the value where the widget's own state was not brought up to date with it.
func (f field) buttonState() string {
	widget, value := f[0], f.get("V")
	states, chosen := widget.Get("AP").Get("N"), value.Name()+value.Text()
	switch own := widget.Get("AS").Name(); {
	case own != "" && own != "Off":
		return own
	case chosen == "" || f.has(flagRadio) && own != "" && f.siblingIsOn():
		return "Off"
	case states.Kind == pdffile.Dict && states.Entry(chosen).Kind != pdffile.Null:
		return chosen
	case !f.has(flagRadio) && widget.Entry("T").Kind != pdffile.Null: // a check box of its own is on under any name
		for state := range states.Entries() {
			if states.Kind == pdffile.Dict && state != "Off" && (chosen == "Yes" || chosen == "On") {
				return state
			}
		}
		if states.Kind != pdffile.Dict {
			return chosen
		}
	}
	return "Off"
}

func (f field) siblingIsOn() bool {
	return slices.ContainsFunc(f[0].Get("Parent").Get("Kids").Items(), func(kid pdffile.Value) bool {
		state := kid.Resolve().Get("AS")
		return state.Kind == pdffile.Name && !state.Is("Off")
	})
}

// showsText reports whether an appearance draws any text, or another form that may.
func showsText(appearance pdffile.Value) (shows bool) {
	content, _ := appearance.Decode() // one that cannot be read shows nothing
	content = []byte(strings.NewReplacer("() Tj", "", "()Tj", "", "<> Tj", "", "<>Tj", "").Replace(string(content)))
	pdffile.Operators(content, func(word []byte) bool {
		shows = slices.Contains([]string{"Tj", "TJ", "'", `"`, "Do"}, string(word))
		return !shows
	})
	return shows
}
