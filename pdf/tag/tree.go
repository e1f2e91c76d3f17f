// Package tag builds the structure tree, which tells a screen reader what each thing on a page is.
package tag

import (
	"slices"

	"vidimus/internal/pdffile"
)

// Role is a standard structure type (ISO 32000-1, 14.8.4).
type Role uint8

// The roles in use.
const (
	Document Role = iota
	Division
	Title
	Heading
	Subheading
	Paragraph
	Span
	List
	Item
	ItemLabel
	ItemBody
	Table
	Row
	ColumnHead
	Cell
	Figure
	Link
)

var roleNames = [...]string{
	Document: "/Document", Division: "/Div", Title: "/H1", Heading: "/H2", Subheading: "/H3", Paragraph: "/P", Span: "/Span",
	List: "/L", Item: "/LI", ItemLabel: "/Lbl", ItemBody: "/LBody",
	Table: "/Table", Row: "/TR", ColumnHead: "/TH", Cell: "/TD", Figure: "/Figure", Link: "/Link",
}

// Element is a node of a Tree.
type Element int32

const (
	// Root is the element of the whole document.
	Root Element = 0
	// Artifact owns what is no part of the structure: page numbers, repeated table heads.
	Artifact Element = -1
)

// Box is a rectangle on a page, in PDF's coordinates.
type Box struct{ Left, Bottom, Right, Top float64 }

type element struct {
	role        Role
	parent      Element
	page        int32 // of its first content, or none
	first, last int32 // in Tree.kids, or none
	figure      int32 // in Tree.figures, or none
}

const none = -1

type kidKind uint8

const (
	elementKid kidKind = iota
	contentKid
	annotationKid
)

// kid is a link in the list of an element's children.
type kid struct {
	kind kidKind
	id   int32 // the element, the marked content's id, or the annotation's object
	page int32
	next int32
}

type figure struct {
	alt string
	box Box
}

// Tree is a document's structure. Content must be marked page by page.
type Tree struct {
	elements    []element
	kids        []kid
	figures     []figure
	owners      []Element // of all marked content, page after page
	pageStarts  []int     // in owners
	annotations []Element
}

// Reset leaves only the root, and keeps the memory.
func (t *Tree) Reset() {
	clear(t.figures)
	*t = Tree{t.elements[:0], t.kids[:0], t.figures[:0], t.owners[:0], t.pageStarts[:0], t.annotations[:0]}
	t.elements = append(t.elements, element{Document, none, none, none, none, none})
}

// Add gives parent a last child.
func (t *Tree) Add(parent Element, role Role) Element {
	child := Element(len(t.elements))
	t.elements = push(t.elements, element{role, parent, none, none, none, none})
	t.adopt(parent, elementKid, int32(child))
	return child
}

// Describe gives a figure its words and its place.
func (t *Tree) Describe(e Element, alt string, box Box) {
	t.elements[e].figure = int32(len(t.figures))
	t.figures = append(t.figures, figure{alt, box})
}

// NewPage begins the next page.
func (t *Tree) NewPage() { t.pageStarts = append(t.pageStarts, len(t.owners)) }

// AppendBegin appends the operator that opens content of owner on the current page.
func (t *Tree) AppendBegin(content []byte, owner Element) []byte {
	if owner == Artifact {
		return append(content, "/Artifact BMC "...)
	}
	id := len(t.owners) - t.pageStarts[len(t.pageStarts)-1]
	t.owners = push(t.owners, owner)
	t.adopt(owner, contentKid, int32(id))
	content = append(append(content, roleNames[t.elements[owner].role]...), "<</MCID "...)
	return append(pdffile.AppendInt(content, id), ">>BDC "...)
}

// AppendEnd appends the operator that closes what AppendBegin opened.
func AppendEnd(content []byte) []byte { return append(content, "EMC\n"...) }

// Annotate makes an annotation of the current page a child of owner, and returns its /StructParent.
func (t *Tree) Annotate(owner Element, annotation pdffile.Ref) int {
	t.adopt(owner, annotationKid, int32(annotation))
	t.annotations = append(t.annotations, owner)
	return len(t.annotations) - 1
}

// PageKey returns the /StructParents of a page, once every annotation is known.
func (t *Tree) PageKey(page int) int { return len(t.annotations) + page }

func (t *Tree) adopt(parent Element, kind kidKind, id int32) {
	e, index, page := &t.elements[parent], int32(len(t.kids)), int32(len(t.pageStarts)-1)
	t.kids = push(t.kids, kid{kind, id, page, none})
	if e.first == none {
		e.first = index
	} else {
		t.kids[e.last].next = index
	}
	e.last = index
	if kind != elementKid && e.page == none {
		e.page = page
	}
}

// push appends, doubling a full list. Growing by append's quarters leaves four times a long list behind as garbage.
func push[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}
