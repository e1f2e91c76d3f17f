package pdffile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// ErrLooseBytes says that what follows a revision is not made of updates alone.
var ErrLooseBytes = errors.New("it is not part of any update")

// ChangedSince returns the numbers of all objects that the updates after an earlier revision add, replace or free.
func (f *File) ChangedSince(earlier *File) ([]int, error) {
	count := slices.IndexFunc(f.sections, func(x section) bool { return x.offset == earlier.sections[0].offset })
	if count < 0 {
		return nil, errors.New("the later revisions do not build on it")
	}
	var changed []int
	s := f.scan(len(earlier.Data))
	for _, x := range slices.Backward(f.sections[:count]) {
		if x.trailer.Entry("Size").Int() < earlier.Size() {
			return nil, errors.New("an update hides objects by lowering their count")
		}
		if err := x.walkUpdate(&s); err != nil {
			return nil, err
		}
		for _, r := range x.runs {
			for i := 0; i < r.count && f.spend(16); i++ {
				if f.entry(x, r, i).kind != free || earlier.find(r.first+i).kind != free {
					changed = append(changed, r.first+i)
				}
			}
		}
	}
	if s.at != len(f.Data) {
		return nil, fmt.Errorf("at byte %d, %w", s.at, ErrLooseBytes)
	}
	return changed, errors.Join(f.err, earlier.err)
}

// walkUpdate steps over one update, which must be objects, then this section, then the footer, with only space between.
// An object that the section does not list is refused: a reader that repairs the file would use it.
func (x section) walkUpdate(s *scanner) error {
	for s.skipSpace(); s.at < x.offset || s.at == x.offset && x.widths != nil; s.skipSpace() {
		start := s.at
		v := s.object()
		whole := true
		if v.Kind == Stream {
			_, *s = v.stored()
			whole = s.accept("endstream")
		}
		listed, _ := s.file.findIn(x, v.Number)
		if s.file.err != nil || !whole || !s.accept("endobj") || start != x.offset && listed != (entry{plain, start}) {
			return fmt.Errorf("at byte %d, %w", start, ErrLooseBytes)
		}
	}
	if s.at == x.offset {
		s.at = x.end
	}
	if start := s.at; s.footer() != x.offset {
		return fmt.Errorf("at byte %d, %w", start, ErrLooseBytes)
	}
	return nil
}

// Equal reports whether two values mean the same, however they are spelled. References are compared, not followed.
func Equal(a, b Value) bool {
	if a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case Null:
		return true
	case Dict:
		return EqualBut(a, b)
	case Array:
		return slices.EqualFunc(a.Items(), b.Items(), Equal)
	case String:
		return bytes.Equal(a.Bytes(), b.Bytes())
	case Name:
		return a.Name() == b.Name()
	case Keyword:
		return bytes.Equal(trimFraction(a.Raw), trimFraction(b.Raw))
	case Reference:
		return slices.EqualFunc(bytes.Fields(a.Raw), bytes.Fields(b.Raw), bytes.Equal)
	}
	return false
}

// trimFraction spells 842.00 as 842.
func trimFraction(number []byte) []byte {
	if bytes.IndexByte(number, '.') < 0 {
		return number
	}
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
}

// EqualBut reports whether two dictionaries are Equal in all but the given keys. Null counts as an empty one.
func EqualBut(a, b Value, keys ...string) bool {
	if a.Kind != Dict && a.Kind != Null || b.Kind != Dict && b.Kind != Null {
		return false
	}
	for key, value := range a.Entries() {
		if !slices.Contains(keys, key) && !Equal(value, b.Entry(key)) {
			return false
		}
	}
	for key, value := range b.Entries() {
		if !slices.Contains(keys, key) && value.Kind != Null && a.Entry(key).Kind == Null {
			return false
		}
	}
	return true
}
