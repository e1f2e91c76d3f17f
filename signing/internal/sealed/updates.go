package sealed

import (
	"errors"
	"slices"

	"vidimus/signing/internal/pdffile"
)

// comparison sets the file as it stands against the file as it was sealed. A sealed object may be written again only
// if one of the checks has found its new form harmless.
type comparison struct {
	was, is  *pdffile.File
	harmless map[int]bool
}

// checkUpdates accepts updates that add validation data and invisible signature fields, and nothing else. What those
// fields hold is judged elsewhere.
func checkUpdates(was, is *pdffile.File) *Fault {
	changed, err := is.ChangedSince(was)
	if errors.Is(err, pdffile.ErrLooseBytes) {
		return Faultf(Appended, "something was added after sealing: %v", err)
	}
	if err != nil {
		return Faultf(Updated, "the file was rewritten after sealing: %v", err)
	}
	c := comparison{was: was, is: is, harmless: map[int]bool{}}
	for _, check := range []struct {
		part   string
		passes func() bool
	}{
		{"the document's catalog", c.catalog},
		{"the document's description", c.description},
		{"a form field, or the page that holds it", c.fields},
	} {
		if !check.passes() {
			return Faultf(Updated, "an update after sealing changes %s", check.part)
		}
	}
	for _, number := range changed {
		if number < was.Size() && !c.harmless[number] {
			return Faultf(Updated, "an update after sealing changes %s (object %d)", describe(was.Object(number)), number)
		}
	}
	return nil
}

func describe(object pdffile.Value) string {
	switch kind := object.Get("Type"); {
	case kind.Is("Page"), kind.Is("Pages"):
		return "a page"
	case kind.Is("EmbeddedFile"), kind.Is("Filespec"):
		return "an attachment"
	}
	return "the content"
}

// same reports whether a sealed dictionary is now the same but for some keys, and if so lets it be written again.
func (c comparison) same(was, is pdffile.Value, keys ...string) bool {
	c.replaced(was, is)
	return pdffile.EqualBut(was, is, keys...)
}

// replaced lets a sealed object be written again, if what is written is the form that is being checked.
func (c comparison) replaced(was, is pdffile.Value) {
	if was.Number != 0 && was.Number == is.Number {
		c.harmless[was.Number] = true
	}
}

func (c comparison) catalog() bool {
	was, is := c.was.Catalog(), c.is.Catalog()
	c.replaced(was.Get("DSS"), is.Get("DSS"))
	for key, list := range was.Get("DSS").Entries() {
		c.replaced(list.Resolve(), is.Get("DSS").Get(key))
	}
	c.replaced(was.Get("Extensions"), is.Get("Extensions"))
	return c.same(was, is, "DSS", "AcroForm", "Extensions", "Version")
}

// description lets a tool that adds a timestamp leave its name and the date.
func (c comparison) description() bool {
	return c.same(c.was.Trailer.Get("Info"), c.is.Trailer.Get("Info"), "Producer", "ModDate")
}

func (c comparison) fields() bool {
	was, is := c.was.Catalog().Get("AcroForm"), c.is.Catalog().Get("AcroForm")
	added, ok := c.extended(was.Get("Fields"), is.Get("Fields"))
	if !ok || !c.same(was, is, "Fields", "SigFlags") {
		return false
	}
	isAdded := func(v pdffile.Value) bool {
		return slices.ContainsFunc(added, func(field pdffile.Value) bool { return pdffile.Equal(field, v) })
	}
	for _, reference := range added {
		field := reference.Resolve()
		if len(added) > maxSignatures || field.Number < c.was.Size() || !isInvisibleSignature(field) {
			return false
		}
		if page := field.Entry("P").Number; c.was.Object(page).Get("Type").Is("Page") {
			was, is := c.was.Object(page), c.is.Object(page)
			annotations, ok := c.extended(was.Get("Annots"), is.Get("Annots"))
			if !ok || !c.same(was, is, "Annots") || slices.ContainsFunc(annotations, func(v pdffile.Value) bool { return !isAdded(v) }) {
				return false
			}
		}
	}
	return true
}

// extended returns what was added to the end of a sealed array, if that is all that happened to it.
func (c comparison) extended(was, is pdffile.Value) (added []pdffile.Value, ok bool) {
	c.replaced(was, is)
	before, after := was.Items(), is.Items()
	if len(after) < len(before) || !slices.EqualFunc(before, after[:len(before)], pdffile.Equal) {
		return nil, false
	}
	return after[len(before):], true
}

// plainFieldKeys can neither draw outside a field's rectangle nor run an action.
var plainFieldKeys = []string{"Type", "Subtype", "FT", "T", "TU", "V", "P", "F", "Rect", "AP"}

func isInvisibleSignature(field pdffile.Value) bool {
	corners := field.Get("Rect").Items()
	return field.Get("FT").Is("Sig") && field.Get("V").Kind == pdffile.Dict && pdffile.EqualBut(field, pdffile.Value{}, plainFieldKeys...) &&
		(field.Entry("Subtype").Kind == pdffile.Null || field.Get("Subtype").Is("Widget")) &&
		len(corners) == 4 && corners[0].Kind == pdffile.Keyword && corners[1].Kind == pdffile.Keyword &&
		pdffile.Equal(corners[0], corners[2]) && pdffile.Equal(corners[1], corners[3])
}
