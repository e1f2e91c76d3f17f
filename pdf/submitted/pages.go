package submitted

import (
	"errors"
	"fmt"

	"vidimus/internal/pdffile"
)

const (
	maxTreeDepth = 256
	// maxSoundDepth keeps the first page within reach of sealing, when the tree has gained a level.
	maxSoundDepth = 24
)

// Page is a page with what it inherits.
type Page struct {
	Dict, Resources pdffile.Value
	Contents        []pdffile.Value // streams

	media, crop Box
	quarters    int     // right angles by which it is turned, clockwise
	unit        float64 // in points
	annotations []annotation
}

// Size returns the page's size in points, as a viewer shows it.
func (p *Page) Size() (width, height float64) {
	shown := turn(-p.quarters).bound(p.crop)
	return shown.width() * p.unit, shown.height() * p.unit
}

// Onto returns the transformation that lays the page, upright, on a box.
func (p *Page) Onto(box Box) Matrix {
	upright := turn(-p.quarters)
	return upright.Then(stretch(upright.bound(p.crop), box))
}

// FromUpright returns the transformation to the page's own coordinates, from points as a viewer shows them.
func (p *Page) FromUpright() Matrix {
	width, height := p.Size()
	back := turn(p.quarters)
	return back.Then(stretch(back.bound(Box{0, 0, width, height}), p.crop))
}

var letter = Box{0, 0, 612, 792} // which viewers assume

func (d *Document) readPages() error {
	root := d.File.Catalog().Get("Pages")
	d.found.unsound = d.found.unsound || root.Entry("Kids").Kind == pdffile.Null
	if err := d.readPageNode(root, pdffile.Value{}, Page{unit: 1}, map[*byte]bool{}, 0); err != nil {
		return err
	}
	if len(d.Pages) == 0 {
		return refusal("has no pages")
	}
	return nil
}

func (d *Document) readPageNode(node, parent pdffile.Value, page Page, seen map[*byte]bool, depth int) error {
	if node.Kind != pdffile.Dict {
		return fmt.Errorf("page %d is missing", len(d.Pages)+1)
	}
	page.inherit(node)
	kids, repeated := node.Get("Kids"), seen[node.Identity()]
	seen[node.Identity()] = true
	isPage := node.Get("Type").Is("Page") || kids.Kind != pdffile.Array && !node.Get("Type").Is("Pages")
	sound := !repeated && node.Number != 0 && node.Entry("Parent").Number == parent.Number && depth <= maxSoundDepth
	if isPage {
		d.found.unsound = d.found.unsound || !sound || !node.Get("Type").Is("Page") || kids.Kind != pdffile.Null || page.media.isEmpty()
		return d.addPage(node, page)
	}
	if repeated || depth > maxTreeDepth {
		return errors.New("its list of pages forms a loop")
	}
	first := len(d.Pages)
	for _, kid := range kids.Items() {
		if err := d.readPageNode(kid.Resolve(), node, page, seen, depth+1); err != nil {
			return err
		}
	}
	count := len(d.Pages) - first
	d.found.unsound = d.found.unsound || !sound || !node.Get("Type").Is("Pages") || count == 0 || node.Get("Count").Int() != count
	return nil
}

func (p *Page) inherit(node pdffile.Value) {
	if box := boxOf(node.Get("MediaBox")); !box.isEmpty() {
		p.media = box
	}
	if box := boxOf(node.Get("CropBox")); !box.isEmpty() {
		p.crop = box
	}
	if rotate := node.Get("Rotate"); rotate.Kind == pdffile.Keyword {
		p.quarters = int(rotate.Float()) / 90 & 3
	}
	if resources := node.Get("Resources"); resources.Kind == pdffile.Dict {
		p.Resources = resources
	}
}

func (d *Document) addPage(dict pdffile.Value, page Page) error {
	if len(d.Pages) == MaxPages {
		return fmt.Errorf("%w: it has more than %d pages", pdffile.ErrLimit, MaxPages)
	}
	if page.Dict = dict; page.media.isEmpty() {
		page.media = letter
	}
	if page.crop = page.crop.intersect(page.media); page.crop.isEmpty() {
		page.crop = page.media
	}
	page.unit = max(1, dict.Get("UserUnit").Float())

	contents, annotations := dict.Get("Contents").Items(), dict.Get("Annots").Items()
	if dict.Get("Contents").Kind != pdffile.Array {
		contents = dict.Entry("Contents").List()
	}
	if d.pageParts += len(contents) + len(annotations); d.pageParts > maxPageParts {
		return fmt.Errorf("%w: its pages have more than %d annotations and content streams", pdffile.ErrLimit, maxPageParts)
	}
	for _, content := range contents {
		if stream := content.Resolve(); stream.Kind == pdffile.Stream {
			page.Contents = append(page.Contents, stream)
		} else if d.found.unsound = true; d.File.Flaws().Damaged && content.Kind == pdffile.Reference {
			return fmt.Errorf("the content of page %d is missing", len(d.Pages)+1)
		}
	}
	for _, item := range annotations {
		if err := d.addAnnotation(&page, item.Resolve()); err != nil {
			return err
		}
	}
	d.Pages = append(d.Pages, page)
	return d.File.Err()
}

// contentToCopy joins a page's streams. It returns nil for a single one, which is copied as it is.
func (d *Document) contentToCopy(page *Page) ([]byte, error) {
	if len(page.Contents) == 1 {
		return nil, d.File.Charge(len(page.Contents[0].Encoded()))
	}
	return page.content()
}

func (p *Page) content() (content []byte, err error) {
	for _, stream := range p.Contents {
		part, err := stream.Decode()
		if err != nil {
			return nil, err
		}
		content = append(append(content, part...), '\n')
	}
	return content, nil
}

// OpenSaves returns how many graphics states the page's content saves and does not restore. Whatever is drawn after
// it must restore them first. Content that cannot be read counts as balanced.
func (p *Page) OpenSaves() int {
	content, _ := p.content()
	return pdffile.OpenSaves(content)
}
