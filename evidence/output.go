package evidence

import (
	"fmt"
	"slices"
)

// Block is one of the lists that a document's pages are made of.
type Block string

// The blocks, named as their members are.
const (
	FactsBlock    Block = "facts"
	PartiesBlock  Block = "parties"
	FilesBlock    Block = "files"
	ChecksBlock   Block = "checks"
	EventsBlock   Block = "events"
	SectionsBlock Block = "sections"
)

var usualOrder = []Block{FactsBlock, PartiesBlock, FilesBlock, ChecksBlock, EventsBlock, SectionsBlock}

// Style is what the pages are made to be read on.
type Style string

// The styles. The zero Style is Screen.
const (
	Screen Style = "screen"
	Fax    Style = "fax"
)

// Blocks returns every block, in the order of drawing.
func (o Output) Blocks() []Block {
	rest := slices.DeleteFunc(slices.Clone(usualOrder), func(b Block) bool { return slices.Contains(o.Order, b) })
	return slices.Concat(o.Order, rest)
}

var orderShape = func() shape[[]Block] {
	list := listOf(oneOf(usualOrder...), func(_ *parser, n int) string {
		if n > len(usualOrder) {
			return fmt.Sprintf("names more than the %d blocks that there are; name each once", len(usualOrder))
		}
		return ""
	})
	return shape[[]Block]{schema: list.schema, read: func(p *parser, into *[]Block) {
		list.read(p, into)
		for i, block := range *into {
			if block != "" && !p.stopped && slices.Contains((*into)[:i], block) {
				p.addError(fmt.Sprintf("names %q twice; name each block once", block))
			}
		}
	}}
}()
