package pdffile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// ErrLooseBytes says that what follows a revision is not made of updates alone.
var ErrLooseBytes = errors.New("it is not part of any update")

// Change is one update, with the file before and after it.
type Change struct {
	Was, Is *File
	Objects []int // the numbers of those that it adds or replaces, in order

	carriers []int // its cross-reference stream and object streams
}

// ChangesSince returns the updates after an earlier revision, oldest first. It refuses any that readers could
// disagree on, and any that deletes an object.
func (f *File) ChangesSince(earlier *File) ([]Change, error) {
	count := slices.IndexFunc(f.sections, func(x section) bool { return x.offset == earlier.sections[0].offset })
	if count < 0 {
		return nil, errors.New("the later revisions do not build on it")
	}
	var changes []Change
	s, was := f.scan(len(earlier.Data)), earlier
	for _, x := range slices.Backward(f.sections[:count]) {
		if x.trailer.Entry("Size").Int() < was.Size() {
			return nil, errors.New("an update hides objects by lowering their count")
		}
		if (x.widths == nil) != (earlier.sections[0].widths == nil) {
			return nil, unsupportedError("an update has another form of cross-references than the file")
		}
		if f.shared.hidesObjects[x.offset] {
			return nil, errors.New("an update has objects that only some readers see")
		}
		starts, err := x.walkUpdate(&s, was)
		if err != nil {
			return nil, err
		}
		change := Change{Was: was}
		if change.Is, err = f.Earlier(s.at); err != nil {
			return nil, err
		}
		if err := change.list(x, starts); err != nil {
			return nil, err
		}
		changes, was = append(changes, change), change.Is
	}
	if s.at != len(f.Data) {
		return nil, fmt.Errorf("at byte %d, %w", s.at, ErrLooseBytes)
	}
	return changes, errors.Join(f.err, earlier.err)
}

// walkUpdate steps over one update, which must be objects, then this section, then the footer, with only space between,
// and returns where the objects start. An object that the section does not list, or that lies inside another, is
// refused: a reader that repairs the file would use it.
func (x section) walkUpdate(s *scanner, was *File) (starts map[int]bool, err error) {
	starts = map[int]bool{}
	for s.skipSpace(); s.at < x.offset || s.at == x.offset && x.widths != nil; s.skipSpace() {
		start := s.at
		v := s.object()
		whole := true
		if v.Kind == Stream {
			_, *s = v.stored()
			whole = s.accept("endstream")
		}
		listed, _ := s.file.findIn(x, v.Number)
		if s.file.err != nil || !whole || !s.accept("endobj") || start != x.offset && listed != (entry{kind: plain, place: start, index: int(v.generation)}) {
			return nil, errors.Join(fmt.Errorf("at byte %d, %w", start, ErrLooseBytes), s.file.err)
		}
		// An object that is written again keeps whatever its users' text had in it.
		if inner := lookalikes(s.data[start:s.at]) - 1; inner > 0 && inner > lookalikes(was.Object(v.Number).Raw) {
			return nil, fmt.Errorf("object %d holds another, and %w", v.Number, ErrLooseBytes)
		}
		starts[start] = true
	}
	if s.at == x.offset {
		s.at = x.end
	}
	if start := s.at; s.footer() != x.offset || lookalikes(x.trailer.Raw) > 0 {
		return nil, fmt.Errorf("at byte %d, %w", start, ErrLooseBytes)
	}
	return starts, nil
}

// lookalikes counts what a search of the bytes would take for the start of an object or of a trailer.
func lookalikes(data []byte) (count int) {
	const blank, digits = "\x00\t\n\f\r ", "0123456789"
	for before := range bytes.SplitAfterSeq(data, []byte("obj")) {
		before, found := bytes.CutSuffix(before, []byte("obj"))
		for range 2 {
			number := bytes.TrimRight(before, blank)
			before = bytes.TrimRight(number, digits)
			found = found && len(before) < len(number)
		}
		if found {
			count++
		}
	}
	for _, after, found := bytes.Cut(data, []byte("trailer")); found; _, after, found = bytes.Cut(after, []byte("trailer")) {
		if next := bytes.TrimLeft(after, blank); bytes.HasPrefix(next, []byte("<<")) || bytes.HasPrefix(next, []byte("%")) {
			count++
		}
	}
	return count
}

// list reads an update's cross-references, each of which must lead to one of the update's own objects.
func (c *Change) list(x section, starts map[int]bool) error {
	for _, r := range x.runs {
		for i := 0; i < r.count && c.Is.spend(16); i++ {
			number, at := r.first+i, c.Is.entry(x, r, i)
			before := c.Was.find(number)
			if at.kind == free && before.kind == free {
				continue
			}
			if at.kind != free && before.kind != free && at.generation() != before.generation() {
				return fmt.Errorf("an update gives object %d another generation", number)
			}
			if at.kind == packed {
				c.carriers = append(c.carriers, at.place)
				at = c.Is.find(at.place)
			}
			if at.kind != plain || !starts[at.place] {
				return fmt.Errorf("an update deletes object %d, or takes it from elsewhere", number)
			}
			c.Objects = append(c.Objects, number)
		}
	}
	if x.widths != nil {
		c.carriers = append(c.carriers, x.trailer.Number)
	}
	if x.stream != nil {
		c.carriers = append(c.carriers, x.stream.trailer.Number)
	}
	slices.Sort(c.Objects)
	if len(slices.Compact(slices.Clone(c.Objects))) < len(c.Objects) {
		return errors.New("an update lists an object twice")
	}
	return errors.Join(c.Was.err, c.Is.err)
}

// Unused returns a new object of the update that nothing refers to, if there is one.
func (c Change) Unused() (number int, found bool) {
	unused, pending := map[int]bool{}, []Value{c.Is.Trailer}
	for _, number := range c.Objects {
		if c.Was.find(number).kind == free {
			unused[number] = true
		} else {
			pending = append(pending, c.Is.Object(number))
		}
	}
	for _, number := range c.carriers {
		pending = append(pending, Value{Kind: Reference, Number: number, file: c.Is})
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = append(pending[:len(pending)-1], v.items...)
		if v.Kind == Reference && unused[v.Number] {
			delete(unused, v.Number)
			pending = append(pending, v.Resolve())
		}
	}
	if i := slices.IndexFunc(c.Objects, func(number int) bool { return unused[number] }); i >= 0 {
		return c.Objects[i], true
	}
	return 0, false
}
