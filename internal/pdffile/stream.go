package pdffile

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/zlib"
)

// stored returns a stream's data as it lies in the file, and a scanner just past it.
func (v Value) stored() ([]byte, scanner) {
	s := v.file.scan(v.Offset + len(v.Raw))
	s.acceptStream()
	length := v.Get("Length").Int()
	if length < 0 || length > len(s.data)-s.at {
		v.file.fail("stream %d has a wrong length", v.Number)
		return nil, s
	}
	s.at += length
	return s.data[s.at-length : s.at], s
}

// Data returns the content of a stream that is plain or deflated.
func (v Value) Data() []byte {
	if v.Kind != Stream {
		return nil
	}
	data, _ := v.stored()
	filter, parameters := v.Get("Filter").only(), v.Get("DecodeParms").only()
	switch {
	case !v.file.spend(len(data)):
		return nil
	case filter.Kind == Null:
		return data
	case !filter.Is("FlateDecode"):
		v.file.fail("stream %d has a filter other than FlateDecode", v.Number)
		return nil
	}
	data, err := v.file.inflate(data)
	if err != nil {
		v.file.fail("stream %d does not inflate: %w", v.Number, err)
	}
	const inflaterCost = 1 << 10
	if !v.file.spend(inflaterCost + len(data)) {
		return nil
	}
	const firstPNGPredictor = 10
	if predictor := parameters.Get("Predictor").Int(); predictor > 1 {
		if predictor < firstPNGPredictor || parameters.Get("Colors").Int() > 1 || parameters.Get("BitsPerComponent").Kind != Null && parameters.Get("BitsPerComponent").Int() != 8 {
			v.file.fail("stream %d has an unusual predictor", v.Number)
		}
		return v.unpredict(data, max(1, parameters.Get("Columns").Int()))
	}
	return data
}

// inflate reuses one decompressor, since a new one costs far more than a small stream does.
func (f *File) inflate(data []byte) (_ []byte, err error) {
	if inflater, ok := f.inflater.(zlib.Resetter); ok {
		err = inflater.Reset(bytes.NewReader(data), nil)
	} else {
		f.inflater, err = zlib.NewReader(bytes.NewReader(data))
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(f.inflater, int64(*f.budget)+1))
}

// only unwraps an array of one.
func (v Value) only() Value {
	if items := v.Items(); len(items) == 1 {
		return items[0].Resolve()
	}
	return v
}

// unpredict undoes PNG's None and Up predictors, the ones that writers use for cross-reference streams.
func (v Value) unpredict(rows []byte, columns int) []byte {
	const none, up = 0, 2
	data := make([]byte, 0, len(rows))
	for ; len(rows) > columns; rows = rows[columns+1:] {
		if rows[0] != none && rows[0] != up {
			v.file.fail("stream %d has an unusual predictor", v.Number)
			return nil
		}
		for _, b := range rows[1 : columns+1] {
			if rows[0] == up && len(data) >= columns {
				b += data[len(data)-columns]
			}
			data = append(data, b)
		}
	}
	return data
}

// packedObject reads an object out of an object stream (ISO 32000-1, 7.5.7).
func (f *File) packedObject(at entry, number int) Value {
	container := at.place
	stream := f.Object(container)
	if f.unpacked == nil {
		f.unpacked = map[int][]byte{}
	}
	if f.unpacked[container] == nil {
		f.unpacked[container] = stream.Data()
	}
	s := scanner{file: f, data: f.unpacked[container]}
	first := stream.Get("First").Int()
	for index := 0; s.at < first; index++ {
		listed, offset := s.natural(), s.natural()
		if listed < 0 || offset < 0 || first+offset > len(s.data) {
			break
		}
		if listed == number {
			s.at = first + offset
			v := s.value(0)
			if v.Kind == Reference || index != at.index { // some readers go by the number, some by the index
				break
			}
			v.Number = number
			return v
		}
	}
	return Value{}
}
