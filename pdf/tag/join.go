package tag

import (
	"slices"

	"vidimus/internal/pdffile"
)

// Existing is the structure tree of a file that is being continued.
type Existing struct {
	Root    pdffile.Value   // null if it has none
	Parents []pdffile.Value // the keys and values of its parent tree, in turn
	NextKey int
}

// Join is Start for a tree whose document follows an existing one, and so must name its own language.
func (t *Tree) Join(w *pdffile.Writer, existing Existing, language string) {
	root := pdffile.Ref(existing.Root.Number)
	if root == 0 {
		root = w.Reserve(1)
	}
	t.start(w, root)
	t.existing, t.language, t.nextKey = existing.Root, language, existing.NextKey
	for _, item := range existing.Parents {
		t.parents = append(append(t.parents, item.Raw...), ' ')
	}
}

// writeJoinedRoot replaces the existing root.
func (t *Tree) writeJoinedRoot(parents pdffile.Ref) {
	kids := t.existing.Get("K")
	if kids.Kind != pdffile.Array {
		kids = t.existing.Entry("K")
	}
	list := []byte{'['}
	for _, kid := range kids.List() {
		list = append(append(list, kid.Raw...), ' ')
	}
	t.w.BeginPacked(t.root).Bytes(t.existing.With(
		pdffile.Entry{Key: "K", Value: append(t.elements[Root].ref.Append(list), ']')},
		pdffile.Entry{Key: "ParentTree", Value: parents.Append(nil)},
		pdffile.Entry{Key: "ParentTreeNextKey", Value: pdffile.AppendInt(nil, t.nextKey)})).End()
	t.existing = pdffile.Value{}
}

// RemapsRoles reports whether a role map gives one of the roles in use another meaning.
func RemapsRoles(roleMap pdffile.Value) bool {
	for from, to := range roleMap.Entries() {
		if slices.Contains(roleNames[:], "/"+from) && !to.Resolve().Is(from) {
			return true
		}
	}
	return false
}
