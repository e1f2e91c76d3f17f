package pdffile

import (
	"bytes"
	"cmp"
	"errors"
)

// rebuild finds the objects and the trailer by searching the file. Of two objects with one number, the later counts.
func (f *File) rebuild() error {
	l := f.lenient
	l.Damaged, l.table, l.crypt, f.Trailer = true, nil, nil, Value{}
	type found struct {
		number, place int
		isContainer   bool
	}
	var objects []found
	for at := 0; f.err == nil; {
		next := bytes.Index(f.Data[at:], []byte("obj"))
		if next < 0 {
			f.findTrailers(at, len(f.Data))
			break
		}
		f.findTrailers(at, at+next)
		place, isHeader := headerStart(f.Data[at : at+next])
		place += at
		s := f.scan(place)
		if at += next + len("obj"); !isHeader {
			continue
		}
		header := s
		l.values = 0
		v := s.lenientObject()
		if errors.Is(f.err, ErrCutShort) {
			return f.err
		}
		if f.shared.budget += l.values * valueCost / 2; f.tolerate() {
			continue
		}
		at, objects = max(at, s.at), append(objects, found{header.natural(), place, v.Entry("Type").Is("ObjStm")})
		if v.Kind == Stream && v.Entry("Type").Is("XRef") {
			f.noteTrailer(v)
		}
	}

	for _, o := range objects {
		f.list(o.number, entry{kind: plain, place: o.place})
	}
	clear(f.objects)
	clear(l.containers)
	if err := f.startDecrypting(); err != nil {
		return err
	}
	for _, o := range objects {
		f.list(o.number, entry{kind: plain, place: o.place})
		if o.isContainer {
			for index, number := range f.container(o.number).numbers {
				if number != o.number && f.spend(4) {
					f.list(number, entry{kind: packed, place: o.number, index: index})
				}
			}
			f.tolerate()
		}
	}
	clear(f.objects)
	if f.Catalog().Get("Pages").Kind != Dict {
		return cmp.Or(f.findCatalog(), f.err)
	}
	return f.err
}

// headerStart finds the number and the generation at the end of text.
func headerStart(text []byte) (start int, found bool) {
	for range 2 {
		number := bytes.TrimRight(text, "\x00\t\n\f\r ")
		if text = bytes.TrimRight(number, "0123456789"); natural(number[len(text):]) < 0 {
			return 0, false
		}
	}
	return len(text), true
}

func (f *File) findTrailers(from, to int) {
	for f.err == nil {
		next := bytes.Index(f.Data[from:to], []byte("trailer"))
		if next < 0 {
			return
		}
		from += next + len("trailer")
		s := f.scan(from)
		f.lenient.values = 0
		f.noteTrailer(s.value(0))
		f.tolerate()
	}
}

func (f *File) noteTrailer(trailer Value) {
	if trailer.Entry("Root").Kind == Reference {
		f.Trailer = trailer
	}
}

// findCatalog makes a trailer for a file that has lost its own.
func (f *File) findCatalog() error {
	var catalog Ref
	for v := range f.Objects() {
		if v.Entry("Type").Is("Catalog") && v.Get("Pages").Kind == Dict {
			catalog = Ref(v.Number)
		}
		if v.Entry("Filter").Is("Standard") && f.lenient.crypt == nil { // the key depends on the lost trailer
			return ErrBadEnd
		}
	}
	if catalog == 0 && f.err == nil {
		return errors.New("its list of pages is missing")
	}
	s := scanner{file: f, data: append(catalog.Append([]byte("<</Root ")), ">>"...)}
	f.Trailer = s.value(0)
	return nil
}
