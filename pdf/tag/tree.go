// Package tag builds the structure tree, which tells a screen reader what each thing on a page is.
package tag

import (
	"cmp"
	"fmt"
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
	role           Role
	open           bool // set only during Flush
	parent         Element
	ref, parentRef pdffile.Ref
	page           pdffile.Ref // of its first content, or 0
	kids           []byte      // as they are written, each after a space
	kidCount       int
	figure         *figure
}

type figure struct {
	alt string
	box Box
}

// Tree writes a document's structure. Content must be marked page by page.
type Tree struct {
	w         *pdffile.Writer
	root      pdffile.Ref
	existing  pdffile.Value // the root that this tree joins, or null
	language  string        // of a tree that joins a file
	elements  []element
	unwritten []Element // oldest first
	free      []Element // written, so that their places can be used again

	parents []byte // the entries of the parent tree
	nextKey int    // in it

	page, ownersRef pdffile.Ref
	owners          []byte // references to the owners of the page's content
	nextID          int    // of marked content
}

// Start begins a tree that has only its root, and keeps the memory of the one before.
func (t *Tree) Start(w *pdffile.Writer) { t.start(w, w.Reserve(1)) }

func (t *Tree) start(w *pdffile.Writer, root pdffile.Ref) {
	*t = Tree{w: w, root: root, elements: t.elements[:0], unwritten: t.unwritten[:0], free: t.free[:0], parents: t.parents[:0], owners: t.owners}
	t.newElement(Document, Artifact, t.root)
}

func (t *Tree) newElement(role Role, parent Element, parentRef pdffile.Ref) Element {
	e := Element(len(t.elements))
	if last := len(t.free) - 1; last >= 0 {
		e, t.free = t.free[last], t.free[:last]
	} else {
		t.elements = slices.Grow(t.elements, 1)[:e+1]
	}
	t.elements[e] = element{role: role, parent: parent, ref: t.w.Reserve(1), parentRef: parentRef, kids: t.elements[e].kids[:0]}
	t.unwritten = append(t.unwritten, e)
	return e
}

// Add gives parent a last child.
func (t *Tree) Add(parent Element, role Role) Element {
	child := t.newElement(role, parent, t.elements[parent].ref)
	e := t.addKid(parent)
	e.kids = t.elements[child].ref.Append(e.kids)
	return child
}

// addKid counts a kid, which the caller appends.
func (t *Tree) addKid(parent Element) *element {
	e := &t.elements[parent]
	e.kids = append(e.kids, ' ')
	e.kidCount++
	return e
}

// Describe gives a figure its words and its place.
func (t *Tree) Describe(e Element, alt string, box Box) { t.elements[e].figure = &figure{alt, box} }

// NewPage begins the next page, and returns its /StructParents.
func (t *Tree) NewPage(page pdffile.Ref) int {
	t.writePageOwners()
	t.page, t.ownersRef, t.owners, t.nextID = page, t.w.Reserve(1), t.owners[:0], 0
	return t.addParent(t.ownersRef)
}

func (t *Tree) addParent(parent pdffile.Ref) (key int) {
	t.parents = append(parent.Append(append(pdffile.AppendInt(t.parents, t.nextKey), ' ')), ' ')
	t.nextKey++
	return t.nextKey - 1
}

// AppendBegin appends the operator that opens content of owner on the current page.
func (t *Tree) AppendBegin(content []byte, owner Element) []byte {
	if owner == Artifact {
		return append(content, "/Artifact BMC "...)
	}
	role, id := t.addContent(owner)
	content = append(append(content, role...), "<</MCID "...)
	return append(pdffile.AppendInt(content, id), ">>BDC "...)
}

// AppendBeginAs is AppendBegin for content that is read and copied as another text.
func (t *Tree) AppendBeginAs(content []byte, owner Element, text string) []byte {
	_, id := t.addContent(owner)
	content = append(pdffile.AppendTextString(append(content, "/Span<</ActualText"...), text), "/MCID "...)
	return append(pdffile.AppendInt(content, id), ">>BDC "...)
}

// addContent gives owner the page's next marked content.
func (t *Tree) addContent(owner Element) (role string, id int) {
	id, e := t.nextID, t.addKid(owner)
	t.nextID++
	t.owners = append(e.ref.Append(t.owners), ' ')
	if e.page = cmp.Or(e.page, t.page); e.page == t.page {
		e.kids = pdffile.AppendInt(e.kids, id)
	} else {
		e.kids = fmt.Appendf(e.kids, "<</Type/MCR/MCID %d/Pg %d 0 R>>", id, t.page)
	}
	return roleNames[e.role], id
}

// AppendEnd appends the operator that closes what AppendBegin opened.
func AppendEnd(content []byte) []byte { return append(content, "EMC\n"...) }

// Annotate makes an annotation of the current page a child of owner, and returns its /StructParent.
func (t *Tree) Annotate(owner Element, annotation pdffile.Ref) int {
	e := t.addKid(owner)
	e.kids = fmt.Appendf(e.kids, "<</Type/OBJR/Obj %d 0 R/Pg %d 0 R>>", annotation, t.page)
	return t.addParent(e.ref)
}
