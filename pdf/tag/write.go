package tag

import "vidimus/internal/pdffile"

// Flush writes every element but the latest and its ancestors, so that a long document's tree is never held whole.
// All of their content must have been marked, and they may not be used again.
func (t *Tree) Flush() {
	latest := t.unwritten[len(t.unwritten)-1]
	for e := latest; e != Artifact; e = t.elements[e].parent {
		t.elements[e].open = true
	}
	open := t.unwritten[:0]
	for _, e := range t.unwritten {
		if t.elements[e].open {
			t.elements[e].open, open = false, append(open, e)
		} else {
			t.write(&t.elements[e])
			t.free = append(t.free, e)
		}
	}
	t.unwritten = open
}

// Finish writes the rest of the tree, and returns its root.
func (t *Tree) Finish() pdffile.Ref {
	t.writePageOwners()
	for _, e := range t.unwritten {
		t.write(&t.elements[e])
	}
	parents := t.w.NewPacked()
	t.w.Raw("<</Nums[").Bytes(t.parents).Raw("]>>").End()
	if t.existing.Kind != pdffile.Null {
		t.writeJoinedRoot(parents)
		return t.root
	}
	t.w.BeginPacked(t.root).Raw("<</Type/StructTreeRoot/K ").Ref(t.elements[Root].ref).Raw("/ParentTree ").Ref(parents)
	t.w.Raw("/ParentTreeNextKey ").Int(t.nextKey).Raw(">>").End()
	return t.root
}

func (t *Tree) write(e *element) {
	w := t.w.BeginPacked(e.ref).Raw("<</P ").Ref(e.parentRef).Raw("/S").Raw(roleNames[e.role])
	if e.page != 0 {
		w.Raw("/Pg ").Ref(e.page)
	}
	if e.role == Document && t.language != "" {
		w.Raw("/Lang").Text(t.language)
	}
	if e.role == ColumnHead {
		w.Raw("/A<</O/Table/Scope/Column>>")
	}
	if f := e.figure; f != nil {
		w.Raw("/Alt").Text(f.alt)
		w.Raw("/A<</O/Layout/Placement/Block/BBox[").Numbers(f.box.Left, f.box.Bottom, f.box.Right, f.box.Top).Raw("]>>")
		e.figure = nil
	}
	if e.kidCount == 1 {
		w.Raw("/K").Bytes(e.kids)
	} else if e.kidCount > 1 {
		w.Raw("/K[").Bytes(e.kids[1:]).Raw("]")
	}
	w.Raw(">>").End()
}

// writePageOwners writes the way back from each piece of the current page's content to its element.
func (t *Tree) writePageOwners() {
	if t.page != 0 {
		t.w.BeginPacked(t.ownersRef).Raw("[").Bytes(t.owners).Raw("]").End()
	}
}
