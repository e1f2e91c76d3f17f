package sealed

import (
	"slices"

	"vidimus/internal/pdffile"
)

// undrawnKeys are the entries of a catalog from which nothing is drawn.
var undrawnKeys = []string{"DSS", "Extensions", "Metadata", "StructTreeRoot"}

// checkShown wants the sealed document to lead to none of the objects that updates wrote, but for its form and pages,
// which were compared. Whoever prepares a file for signing can have a page draw an object that is missing so far, or one
// that also passes for metadata. The sealer sees to it that our own files have neither.
func (c comparison) checkShown(changes []pdffile.Change) *Problem {
	// A copy keeps a fault that is met here from the rest of the report.
	was, err := c.was.Earlier(len(c.was.Data))
	if err != nil {
		return damaged(err)
	}
	written := map[int]bool{}
	for _, change := range changes {
		for _, number := range change.Objects {
			written[number] = !c.compared[number]
		}
	}
	catalog, seen := was.Catalog(), map[int]bool{}
	var pending []pdffile.Value
	for key, value := range catalog.Entries() {
		if !slices.Contains(undrawnKeys, key) {
			pending = append(pending, value)
		}
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; v.Kind == pdffile.Reference {
			if written[v.Number] {
				return Problemf(Updated, "an update after sealing changes the content (object %d)", v.Number)
			}
			if seen[v.Number] {
				continue
			}
			seen[v.Number], v = true, was.Object(v.Number)
		}
		pending = append(pending, v.Items()...)
		for key, value := range v.Entries() {
			if key != "Data" || value.Number != catalog.Number { // a certification names the catalog so
				pending = append(pending, value)
			}
		}
	}
	if err := was.Err(); err != nil {
		return unsupported("what was added cannot be compared with what was signed, since " + err.Error())
	}
	return nil
}
