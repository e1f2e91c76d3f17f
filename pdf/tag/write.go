package tag

import "vidimus/internal/pdffile"

// Size returns about how many bytes the tree adds to a file.
func (t *Tree) Size() int { return 80*len(t.elements) + 12*len(t.kids) }

// Write writes the tree and returns its root. The pages are the objects from firstPage on.
func (t *Tree) Write(w *pdffile.Writer, firstPage pdffile.Ref) pdffile.Ref {
	root := w.Reserve(1 + len(t.elements))
	first := root + 1 // so the document's parent, which is none, comes out as the root
	for i := range t.elements {
		e := &t.elements[i]
		w.Begin(first + pdffile.Ref(i)).Raw("<</S").Raw(roleNames[e.role]).Raw("/P ").Ref(first + pdffile.Ref(e.parent))
		if e.page != none {
			w.Raw("/Pg ").Ref(firstPage + pdffile.Ref(e.page))
		}
		t.writeAttributes(w, e)
		t.writeKids(w, e, first, firstPage)
		w.Raw(">>").End()
	}
	parents := t.writeParents(w, first)
	w.Begin(root).Raw("<</Type/StructTreeRoot/K ").Ref(first).Raw("/ParentTree ").Ref(parents)
	w.Raw("/ParentTreeNextKey ").Int(t.PageKey(len(t.pageStarts))).Raw(">>").End()
	return root
}

func (t *Tree) writeAttributes(w *pdffile.Writer, e *element) {
	if e.role == ColumnHead {
		w.Raw("/A<</O/Table/Scope/Column>>")
	}
	if e.figure != none {
		f := t.figures[e.figure]
		w.Raw("/Alt").Text(f.alt)
		w.Raw("/A<</O/Layout/Placement/Block/BBox[").Numbers(f.box.Left, f.box.Bottom, f.box.Right, f.box.Top).Raw("]>>")
	}
}

func (t *Tree) writeKids(w *pdffile.Writer, e *element, first, firstPage pdffile.Ref) {
	if e.first == none {
		return
	}
	if only := t.kids[e.first]; e.first == e.last && only.kind == contentKid { // as most are
		w.Raw("/K ").Int(int(only.id))
		return
	}
	w.Raw("/K[")
	for i := e.first; i != none; i = t.kids[i].next {
		if i != e.first {
			w.Raw(" ")
		}
		switch k := t.kids[i]; {
		case k.kind == elementKid:
			w.Ref(first + pdffile.Ref(k.id))
		case k.kind == annotationKid:
			w.Raw("<</Type/OBJR/Obj ").Ref(pdffile.Ref(k.id)).Raw("/Pg ").Ref(firstPage + pdffile.Ref(k.page)).Raw(">>")
		case k.page == e.page:
			w.Int(int(k.id))
		default:
			w.Raw("<</Type/MCR/MCID ").Int(int(k.id)).Raw("/Pg ").Ref(firstPage + pdffile.Ref(k.page)).Raw(">>")
		}
	}
	w.Raw("]")
}

// writeParents writes the way back, from each annotation and each piece of content to its element.
func (t *Tree) writeParents(w *pdffile.Writer, first pdffile.Ref) pdffile.Ref {
	parents := w.New()
	w.Raw("<</Nums[")
	for key, owner := range t.annotations {
		w.Int(key).Raw(" ").Ref(first + pdffile.Ref(owner)).Raw("\n")
	}
	for page, start := range t.pageStarts {
		end := len(t.owners)
		if page+1 < len(t.pageStarts) {
			end = t.pageStarts[page+1]
		}
		w.Int(t.PageKey(page)).Raw("[")
		for _, owner := range t.owners[start:end] {
			w.Ref(first + pdffile.Ref(owner)).Raw(" ")
		}
		w.Raw("]\n")
	}
	w.Raw("]>>").End()
	return parents
}
