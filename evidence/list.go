package evidence

// listOf describes a JSON array, whose items count against a limit.
func listOf[T any](item shape[T], count counter) shape[[]T] {
	return shape[[]T]{
		schema: func() *schema { return &schema{Type: types{"array"}, Items: item.schema()} },
		read: func(p *parser, into *[]T) {
			if p.kind != '[' {
				p.mismatch("an array")
				return
			}
			p.json = append(p.json, '[')
			items := *into
			for p.nextItem() {
				if exceeded := count(p, len(items)+1); exceeded != "" {
					p.stop(exceeded)
					break
				}
				p.separate()
				items = grown(items, 1)[:len(items)+1]
				item.read(p, &items[len(items)-1])
			}
			p.json = append(p.json, ']')
			*into = items
		},
	}
}

// pointerTo describes a value whose absence is a nil pointer.
func pointerTo[T any](s shape[T]) shape[*T] {
	return shape[*T]{schema: s.schema, read: func(p *parser, into **T) {
		*into = new(T)
		s.read(p, *into)
	}}
}

var cellsShape = listOf(valueShape, countCell)

// rowShape cuts rows from blocks, since a table may have very many short ones.
var rowShape = shape[[]Value]{schema: cellsShape.schema, read: func(p *parser, into *[]Value) {
	p.row = p.row[:0]
	cellsShape.read(p, &p.row)
	if p.countsOnly {
		*into = p.row // only its length is looked at
		return
	}
	if cap(p.cells)-len(p.cells) < len(p.row) {
		const largestBlock = 16 << 10
		p.cells = make([]Value, 0, max(4*len(p.row), min(2*cap(p.cells), largestBlock)))
	}
	start := len(p.cells)
	p.cells = append(p.cells, p.row...)
	*into = p.cells[start:len(p.cells):len(p.cells)]
}}
