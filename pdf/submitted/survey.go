package submitted

import (
	"math"
	"slices"
	"strings"

	"vidimus/internal/pdffile"
	"vidimus/pdf/tag"
)

// findings are the traits of a file that decide whether it can be appended to, and what copying gives up.
type findings struct {
	signature      bool
	fields         bool
	hiddenValues   bool // of fields that no viewer shows
	hiddenComments bool
	active         bool // something can run, play or be fetched
	remoteLinks    bool
	attachments    bool
	factsName      bool // an attachment has the name of the evidence's own
	plainHeading   bool // a heading has no level
	unsound        bool // a tree is malformed
	dangling       bool // a reference leads to no object
	beyondEnd      bool // … but would lead to one that an update adds
}

// survey looks at every object, used or not. That needs no walk of the graph, so nothing can hide behind a cycle.
func (d *Document) survey() {
	unused := d.File.Unused()
	var visit func(v pdffile.Value)
	visit = func(v pdffile.Value) {
		switch v.Kind {
		case pdffile.Reference:
			d.found.dangling = d.found.dangling || !d.File.Has(v.Number)
			d.found.beyondEnd = d.found.beyondEnd || v.Number >= unused
		case pdffile.Array:
			for _, item := range v.Items() {
				visit(item)
			}
		case pdffile.Dict, pdffile.Stream:
			for key, value := range v.Pairs() {
				d.noteEntry(v, key, value)
				visit(value)
			}
		}
	}
	for object := range d.File.Objects() {
		visit(object)
	}
}

func (d *Document) noteEntry(dict, key, value pdffile.Value) {
	f := &d.found
	switch string(key.Key()) {
	case "S":
		f.active = f.active || isActiveAction(dict, value.Resolve())
		f.plainHeading = f.plainHeading || value.Is("H")
		f.remoteLinks = f.remoteLinks || value.Is("GoToR") || value.Is("GoToE")
	case "AA": // actions on events, unless it is the name of a resource
		for _, action := range value.Resolve().Pairs() {
			f.active = f.active || action.Resolve().Entry("S").Kind != pdffile.Null
		}
	case "OpenAction":
		action := value.Resolve()
		f.active = f.active || action.Kind == pdffile.Dict && (!action.Get("S").Is("GoTo") || action.Entry("Next").Kind != pdffile.Null)
	case "F", "Ref": // a stream whose data is in another file
		f.active = f.active || dict.Kind == pdffile.Stream && slices.Contains([]pdffile.Kind{pdffile.String, pdffile.Dict}, value.Resolve().Kind)
	case "V":
		f.signature = f.signature || value.Resolve().Entry("ByteRange").Kind != pdffile.Null
		f.hiddenValues = f.hiddenValues || dict.Entry("T").Kind == pdffile.String && !d.shownFields[dict.Identity()] && d.fieldOf(dict).isFilled()
	case "DocMDP":
		f.signature = true
	case "EF":
		f.noteAttachment(dict.Get("F"), dict.Get("UF"))
	case "StructParent", "StructParents":
		d.NextStructParent = max(d.NextStructParent, value.Resolve().Int()+1)
	}
}

func isActiveAction(action, kind pdffile.Value) bool {
	switch string(kind.Key()) {
	case "JavaScript", "Launch", "SubmitForm", "ResetForm", "ImportData", "Hide", "SetOCGState", "Rendition", "Movie", "Sound", "GoTo3DView", "RichMediaExecute":
		return true
	case "Named":
		return !slices.Contains([]string{"NextPage", "PrevPage", "FirstPage", "LastPage", "GoBack", "GoForward"}, action.Get("N").Name())
	case "URI":
		return !isSafeAddress(action.Get("URI").Text())
	}
	return false
}

// isSafeAddress accepts an address that opens nothing on the reader's own machine, and one that names no scheme.
func isSafeAddress(address string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(address)), ":")
	return !found || strings.ContainsAny(scheme, "/?#") || slices.Contains([]string{"http", "https", "ftp", "mailto", "tel", "sms", "doi", "urn"}, scheme)
}

func (f *findings) noteAttachment(names ...pdffile.Value) {
	f.attachments, f.factsName = true, f.factsName || slices.ContainsFunc(names, isFactsName)
}

func isFactsName(name pdffile.Value) bool {
	text := name.Text()
	return strings.EqualFold(text[strings.LastIndexAny(text, `/\`)+1:], "evidence.json")
}

func (d *Document) obstacle() string {
	catalog := d.File.Catalog()
	structure, form := catalog.Get("StructTreeRoot"), catalog.Get("AcroForm")
	editable := d.canEditMetadata()
	switch f, flaws := d.found, d.File.Flaws(); {
	case f.signature:
		return "is signed, and added pages would spoil its signatures"
	case flaws.Encrypted:
		return "is encrypted"
	case flaws.Damaged:
		return "is damaged"
	case f.fields || len(form.Get("Fields").Items()) > 0:
		return "has form fields"
	case f.active:
		return "has scripts, actions or media"
	case f.factsName:
		return "has an attachment named evidence.json"
	case catalog.Get("Collection").Kind != pdffile.Null:
		return "is a portfolio, which viewers show in place of its pages"
	case tag.RemapsRoles(structure.Get("RoleMap")):
		return "gives standard tags another meaning"
	case flaws.Unusual, f.unsound, f.beyondEnd, !editable, d.NextStructParent > math.MaxInt32/2,
		!d.canReplace(catalog, catalog.Get("Pages"), structure, catalog.Get("Outlines"), d.LastBookmark),
		catalog.Entry("Perms").Kind != pdffile.Null, catalog.Entry("DSS").Kind != pdffile.Null, !catalog.Get("Type").Is("Catalog"):
		return "is built in a way that strict readers refuse"
	}
	return ""
}

// canReplace reports whether an update can write each of these dictionaries anew without touching another, or a page.
func (d *Document) canReplace(dicts ...pdffile.Value) bool {
	seen := map[int]bool{0: true, d.File.Trailer.Entry("Info").Number: true}
	for _, dict := range dicts {
		if dict.Kind != pdffile.Null && (dict.Kind != pdffile.Dict || seen[dict.Number] || dict.Get("Type").Is("Page")) {
			return false
		}
		seen[dict.Number] = true
	}
	return true
}

// LostByCopying lists what the file has and its copied pages have not.
func (d *Document) LostByCopying() (lost []string) {
	catalog, flaws := d.File.Catalog(), d.File.Flaws()
	for _, loss := range []struct {
		applies bool
		what    string
	}{
		{d.found.signature, "its signatures"},
		{flaws.Encrypted, "its encryption and restrictions"},
		{flaws.Damaged, "whatever its damage made unreadable"},
		{d.found.fields, "its form fields (their values are drawn)"},
		{d.found.hiddenValues, "the values of its hidden fields"},
		{d.found.hiddenComments, "its hidden comments"},
		{catalog.Get("AcroForm").Entry("XFA").Kind != pdffile.Null, "its XFA data"},
		{d.found.active, "its scripts, actions and media"},
		{d.found.remoteLinks, "its links to other files"},
		{len(d.Attachments) > 0 || d.found.factsName, "its attachments"},
		{catalog.Entry("OCProperties").Kind != pdffile.Null, "the choice of its layers"},
		{catalog.Entry("StructTreeRoot").Kind != pdffile.Null, "its tags"},
		{catalog.Entry("Metadata").Kind != pdffile.Null, "its metadata"},
	} {
		if loss.applies {
			lost = append(lost, loss.what)
		}
	}
	return lost
}
