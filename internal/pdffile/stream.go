package pdffile

import (
	"bytes"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// stored returns a stream's data as it lies in the file, and a scanner just past it.
func (v Value) stored() ([]byte, scanner) {
	s := v.file.scan(v.Offset + len(v.Raw))
	s.skipSpaceAndComments()
	s.acceptStream()
	length := v.Get("Length").Int()
	if v.file.lenient != nil {
		length = s.lenientLength(length)
	}
	if length < 0 || length > len(s.data)-s.at {
		v.file.fail("stream %d has a wrong length", v.Number)
		return nil, s
	}
	s.at += length
	return s.data[s.at-length : s.at], s
}

// Data returns the content of a stream that is plain or deflated.
func (v Value) Data() []byte { return v.data(0) }

// data is Data for a stream that is expected to inflate to about size bytes.
func (v Value) data(size int) []byte {
	if v.Kind != Stream {
		return nil
	}
	if v.file.lenient != nil {
		data, err := v.Decode()
		if err != nil {
			v.file.fail("%w", err)
		}
		return data
	}
	data, _ := v.stored()
	filter, parameters := v.Get("Filter").only(), v.Get("DecodeParms").only()
	switch {
	case !v.file.spend(len(data)):
		return nil
	case filter.Kind == Null:
		return data
	case !filter.Is("FlateDecode"):
		v.file.failUnsupported("stream %d has a filter other than FlateDecode", v.Number)
		return nil
	}
	data, err := inflate(data, size, v.file.shared.budget)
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
			v.file.failUnsupported("stream %d has an unusual predictor", v.Number)
		}
		return v.unpredict(data, max(1, parameters.Get("Columns").Int()))
	}
	return data
}

// inflaters are kept because sealing inflates one small stream, and a new inflater would cost more than the signature.
var inflaters sync.Pool

// inflate stops once it has passed limit.
func inflate(deflated []byte, expected, limit int) (_ []byte, err error) {
	inflater, reused := inflaters.Get().(io.ReadCloser)
	source := bytes.NewReader(deflated)
	defer source.Reset(nil) // an idle inflater keeps no file alive
	if reused {
		err = inflater.(zlib.Resetter).Reset(source, nil)
	} else {
		inflater, err = zlib.NewReader(source)
	}
	if err != nil {
		return nil, err
	}
	defer inflaters.Put(inflater)
	const greatestRatio = 1032 // that deflate can reach
	out := bytes.NewBuffer(make([]byte, 0, max(0, min(expected, limit, greatestRatio*len(deflated)))+bytes.MinRead))
	_, err = out.ReadFrom(io.LimitReader(inflater, int64(limit)+1))
	return out.Bytes(), err
}

// only unwraps an array of one.
func (v Value) only() Value {
	if items := v.Items(); len(items) == 1 {
		return items[0].Resolve()
	}
	return v
}

// PNG's None and Up predictors are the ones that writers use for cross-reference streams.
const pngNone, pngUp = 0, 2

// unpredict undoes them, in place.
func (v Value) unpredict(rows []byte, columns int) []byte {
	data := rows[:0]
	for ; len(rows) > columns; rows = rows[columns+1:] {
		predictor, start := rows[0], len(data)
		if predictor != pngNone && predictor != pngUp {
			v.file.failUnsupported("stream %d has an unusual predictor", v.Number)
			return nil
		}
		data = append(data, rows[1:columns+1]...)
		if predictor == pngUp && start > 0 {
			for i, above := range data[start-columns : start] {
				data[start+i] += above
			}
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
