package submitted

import (
	"fmt"

	"vidimus/internal/pdffile"
)

// Typesetter draws the values of fields that their form's own fonts cannot spell.
type Typesetter interface {
	// SetText returns the operators that show text within a box at the origin, at most that large, and their /Font resources.
	SetText(text string, width, height, size float64) (operators []byte, fonts pdffile.Ref)
}

// Copier writes a document's pages into another file. No object of that file may be open during a call.
type Copier struct {
	doc        *Document
	w          *pdffile.Writer
	objects    *pdffile.Copier
	typesetter Typesetter
	firstPage  pdffile.Ref
	exhibit    bool

	formFonts   pdffile.Value
	named       map[string]pdffile.Value // destinations
	pageIndexes map[int]int              // by object number
	shared      map[*byte][]byte         // references to what pages inherit
	room        int                      // in bytes, for what is spelled anew for each use
}

// Copy begins to copy the pages, and reserves an object for each, in a row. Exhibits are drawn on pages of the new
// file's own; other pages keep their size and coordinates. A document can be copied once.
func (d *Document) Copy(w *pdffile.Writer, typesetter Typesetter, exhibit bool) *Copier {
	const leastRoom, roomPerWork = 1 << 20, 8
	c := &Copier{
		doc: d, w: w, objects: pdffile.NewCopier(w, d.File, belongsToDocument), typesetter: typesetter,
		firstPage: w.Reserve(len(d.Pages)), exhibit: exhibit, shared: map[*byte][]byte{},
		formFonts: d.File.Catalog().Get("AcroForm").Get("DR").Get("Font"),
		room:      min(leastRoom+roomPerWork*d.File.Work(), pdffile.MaxInflatedBytes),
	}
	c.indexDestinations()
	return c
}

// belongsToDocument finds what no page needs for its look, and through which the whole file would be copied. A
// comment's attachment is among them if tools would save it in the place of the evidence's own.
func belongsToDocument(v pdffile.Value) bool {
	switch string(v.Get("Type").Key()) {
	case "Catalog", "Pages", "Page", "Annot", "Action", "StructElem", "StructTreeRoot", "Sig", "ObjStm", "XRef":
		return true
	}
	return isActiveAction(v, v.Get("S")) || v.Entry("EF").Kind != pdffile.Null && (isFactsName(v.Get("F")) || isFactsName(v.Get("UF")))
}

// overflows counts what is spelled anew for each of its uses, which a file can multiply without end.
func (c *Copier) overflows(size int) bool {
	c.room -= size
	return c.Overflowed()
}

// Overflowed reports whether links, comments or bookmarks were left out because their copies were far larger than the file explains.
func (c *Copier) Overflowed() bool { return c.room < 0 }

// PageRef returns the object that was reserved for a page.
func (c *Copier) PageRef(index int) pdffile.Ref { return c.firstPage + pdffile.Ref(index) }

// PageEntries spells what gives a page its size and colours.
func (c *Copier) PageEntries(index int) []byte {
	page := &c.doc.Pages[index]
	entries := page.crop.append(append(page.media.append([]byte("/MediaBox")), "/CropBox"...))
	entries = pdffile.AppendInt(append(entries, "/Rotate "...), 90*page.quarters)
	entries = c.objects.AppendChosen(entries, page.Dict, "BleedBox", "TrimBox", "ArtBox", "UserUnit", "Group", "OutputIntents")
	c.objects.Flush()
	return entries
}

// OutputIntents spells the catalog's entry for the device that the pages' colours are meant for, if it has one.
func (c *Copier) OutputIntents() []byte {
	defer c.objects.Flush()
	return c.objects.AppendChosen(nil, c.doc.File.Catalog(), "OutputIntents")
}

// Layers spells the file's optional content groups, and those of them that are hidden when it opens.
func (c *Copier) Layers() (all, hidden []byte) {
	properties := c.doc.File.Catalog().Get("OCProperties")
	config, shown := properties.Get("D"), map[int]bool{}
	for _, key := range []string{"ON", "OFF"} {
		for _, layer := range config.Get(key).Items() {
			shown[layer.Number] = key == "ON"
		}
	}
	for _, layer := range properties.Get("OCGs").Items() {
		if layer.Kind != pdffile.Reference || layer.Resolve().Kind != pdffile.Dict {
			continue
		}
		all = append(c.objects.Append(all, layer), ' ')
		if on, listed := shown[layer.Number]; listed && !on || !listed && config.Get("BaseState").Is("OFF") {
			hidden = append(c.objects.Append(hidden, layer), ' ')
		}
	}
	c.objects.Flush()
	return all, hidden
}

// Drawing writes a form that draws a page in its own coordinates, with the appearances of its fields.
func (c *Copier) Drawing(index int) (pdffile.Ref, error) {
	defer c.objects.Flush()
	page := &c.doc.Pages[index]
	content, err := c.writeContent(page)
	if err != nil {
		return 0, explain(err)
	}
	operators, forms := []byte("/Page Do\n"), content.Append([]byte("/Page "))
	var layers, fonts []byte
	drawn := false
	for i := range page.annotations {
		a := &page.annotations[i]
		if !a.isDrawn(c.exhibit) {
			continue
		}
		drawn, forms = true, fmt.Appendf(forms, "/A%d ", i)
		if a.generated != nil {
			forms = c.writeField(a).Append(forms)
		} else if forms = c.objects.Append(forms, a.appearance); a.appearance.Entry("Resources").Kind == pdffile.Null {
			fonts = c.share(c.formFonts) // which viewers lend it
		}
		draw := fmt.Appendf(a.placement(page).Append([]byte("q ")), "/A%d Do Q\n", i)
		if layer := a.dict.Get("OC"); layer.Kind == pdffile.Dict {
			layers = append(fmt.Appendf(layers, "/L%d ", i), c.share(layer)...)
			draw = fmt.Appendf(nil, "/OC/L%d BDC %sEMC\n", i, draw)
		}
		operators = append(operators, draw...)
	}
	if !drawn {
		return content, nil
	}
	ref := c.beginForm(bleed(page.media))
	c.w.Raw("/Resources<</XObject<<").Bytes(forms).Raw(">>/Properties<<").Bytes(layers).Raw(">>")
	if fonts != nil {
		c.w.Raw("/Font ").Bytes(fonts)
	}
	c.w.Raw(">>").EndCompressed(operators)
	return ref, nil
}

// AppendClip appends the operators that hide what the page's crop box does.
func (p *Page) AppendClip(dst []byte) []byte {
	return append(appendExact(dst, p.crop.Left, p.crop.Bottom, p.crop.width(), p.crop.height()), "re W n "...)
}

// bleed is larger than the page, so that a form's own edge leaves no trace.
func bleed(b Box) Box {
	const margin = 72
	return Box{b.Left - margin, b.Bottom - margin, b.Right + margin, b.Top + margin}
}

func (c *Copier) beginForm(bounds Box) pdffile.Ref {
	ref := c.w.New()
	c.w.Raw("<</Type/XObject/Subtype/Form/BBox").Bytes(bounds.append(nil))
	return ref
}

func (c *Copier) writeContent(page *Page) (pdffile.Ref, error) {
	joined, err := c.doc.contentToCopy(page)
	if err != nil {
		return 0, err
	}
	entries := append([]byte("/Resources "), c.share(page.Resources)...)
	if c.exhibit {
		entries = c.objects.AppendChosen(entries, page.Dict, "Group")
	}
	ref := c.beginForm(bleed(page.media))
	if len(page.Contents) == 1 {
		c.w.Bytes(c.objects.AppendChosen(entries, page.Contents[0], "Filter", "DecodeParms")).EndCopied(page.Contents[0])
	} else {
		c.w.Bytes(entries).EndCompressed(joined)
	}
	return ref, nil
}

// share spells a reference to a dictionary, which is written once even if it was no object of its own.
func (c *Copier) share(dict pdffile.Value) []byte {
	if dict.Kind != pdffile.Dict {
		return []byte("<<>>")
	}
	if dict.Number != 0 {
		return c.objects.Append(nil, dict)
	}
	if c.shared[dict.Identity()] == nil {
		spelled := c.objects.Append(nil, dict)
		c.shared[dict.Identity()] = c.w.NewPacked().Append(nil)
		c.w.Bytes(spelled).Raw(" ").End()
	}
	return c.shared[dict.Identity()]
}

func (c *Copier) writeField(a *annotation) pdffile.Ref {
	g := a.generated
	operators, fonts := g.operators, []byte("<<>>")
	switch {
	case g.unspelled != "":
		text, ref := c.typesetter.SetText(g.unspelled, g.width, g.height, g.size)
		operators, fonts = append(operators, text...), ref.Append(nil)
	case g.font != nil && g.font.dict.Kind == pdffile.Dict:
		fonts = fmt.Appendf(nil, "<</F %s>>", c.share(g.font.dict))
	case g.font != nil && g.font.standard == dingbats:
		fonts = []byte("<</F<</Type/Font/Subtype/Type1/BaseFont/ZapfDingbats>>>>")
	case g.font != nil:
		fonts = []byte("<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>")
	}
	ref := c.beginForm(Box{0, 0, a.rect.width(), a.rect.height()})
	c.w.Raw("/Resources<</Font ").Bytes(fonts).Raw(">>").EndCompressed(operators)
	return ref
}
