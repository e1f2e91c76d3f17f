package sealed

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"vidimus/internal/pdffile"
)

// comparison sets the file as it stands against the file as it was sealed. A sealed object may be written again only
// if one of the checks has found its new form harmless.
type comparison struct {
	was, is  *pdffile.File
	harmless map[int]bool
	compared map[int]bool // the form, pages and their lists, of which only timestamp fields are new
}

// checkUpdates accepts updates that add validation data and invisible signature fields, and nothing else. What those
// fields hold is checked elsewhere.
func checkUpdates(was, is *pdffile.File, isOurs bool) *Problem {
	changes, err := is.ChangesSince(was)
	if errors.Is(err, pdffile.ErrLooseBytes) {
		return Problemf(Appended, "something was added after sealing: %v", err)
	}
	if err != nil {
		return problemOf(Updated, "the file was rewritten after sealing", err)
	}
	c := comparison{was: was, is: is, harmless: map[int]bool{}, compared: map[int]bool{}}
	for _, check := range []struct {
		part   string
		passes func() bool
	}{
		{"the document's catalog", c.catalog},
		{"the document's description", c.description},
		{"a form field, or the page that holds it", c.fields},
	} {
		if !check.passes() {
			return Problemf(Updated, "an update after sealing changes %s", check.part)
		}
	}
	for _, change := range changes {
		for _, number := range change.Objects {
			if (number < was.Size() || was.Lists(number)) && !c.harmless[number] && !c.compared[number] {
				return Problemf(Updated, "an update after sealing changes %s (object %d)", describe(was.Object(number)), number)
			}
		}
	}
	var doubt *Problem
	for _, change := range changes {
		err := checkAdds(change)
		if errors.As(err, &needlessError{}) && !isOurs { // other tools leave objects behind that nothing uses
			doubt, err = unsupported("as for an update after signing, "+err.Error()), nil
		}
		if err = cmp.Or(err, change.Was.Err(), change.Is.Err()); err != nil {
			return problemOf(Updated, "an update after sealing is refused", err)
		}
	}
	if isOurs {
		return nil
	}
	return cmp.Or(c.checkShown(changes), doubt)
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

// allow lets sealed objects be written again, but never a stream of other objects.
func (c comparison) allow(objects ...pdffile.Value) {
	for _, object := range objects {
		if object.Number != 0 && object.Resolve().Entry("First").Kind == pdffile.Null {
			c.harmless[object.Number] = true
		}
	}
}

// same reports whether a sealed dictionary is now the same but for some keys, and lets it be written again.
func (c comparison) same(was, is pdffile.Value, keys ...string) bool {
	c.allow(was)
	return pdffile.EqualBut(was, is, keys...)
}

func (c comparison) catalog() bool {
	was, is := c.was.Catalog(), c.is.Catalog()
	c.allow(was.Entry("Extensions"), was.Entry("DSS"))
	for _, list := range was.Get("DSS").Entries() {
		c.allow(list)
	}
	return c.same(was, is, "DSS", "AcroForm", "Extensions", "Version")
}

// description lets a tool that adds a timestamp leave its name and the date.
func (c comparison) description() bool {
	was, is := c.was.Catalog().Get("Metadata"), c.is.Catalog().Get("Metadata")
	c.allow(was)
	if before, after := was.Data(), is.Data(); !bytes.Equal(before, after) && !sameXMP(before, after) {
		return false
	}
	return c.same(c.was.Trailer.Get("Info"), c.is.Trailer.Get("Info"), "Producer", "ModDate")
}

func (c comparison) fields() bool {
	c.harmless = c.compared // in this copy of c alone
	was, is := c.was.Catalog().Get("AcroForm"), c.is.Catalog().Get("AcroForm")
	added, ok := c.extended(was.Get("Fields"), is.Get("Fields"))
	if !ok || !c.same(was, is, "Fields", "SigFlags", "DA", "DR") || !keepsFormDefaults(was, is, c.is.Catalog().Get("Pages")) {
		return false
	}
	isAdded := func(v pdffile.Value) bool {
		return slices.ContainsFunc(added, func(field pdffile.Value) bool { return pdffile.Equal(field, v) })
	}
	for _, reference := range added {
		field := reference.Resolve()
		if len(added) > maxSignatures || field.Number < c.was.Size() || c.was.Lists(field.Entry("V").Number) || !isInvisibleSignature(field) {
			return false
		}
		if page := field.Entry("P").Number; c.was.Object(page).Get("Type").Is("Page") {
			was, is := c.was.Object(page), c.is.Object(page)
			// Another page may share the sealed array, so it is that very array that must be checked.
			if shared := was.Entry("Annots").Number; shared != 0 && shared != is.Entry("Annots").Number {
				return false
			}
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
	c.allow(was)
	return addedTo(was, is)
}

func addedTo(was, is pdffile.Value) (added []pdffile.Value, ok bool) {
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
