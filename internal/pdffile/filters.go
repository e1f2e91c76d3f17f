package pdffile

import (
	"bytes"
	"compress/lzw"
	"encoding/ascii85"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	tifflzw "golang.org/x/image/tiff/lzw"
)

// Encoded returns the data of a leniently read stream, decrypted but with its filters not undone.
func (v Value) Encoded() []byte {
	data, _ := v.stored()
	l := v.file.lenient
	if v.file.tolerate(); l.crypt == nil || v.Entry("Type").Is("XRef") {
		return data
	}
	// A stream's own crypt filter is in practice the one that leaves it plain.
	if filters := v.Get("Filter").List(); len(filters) > 0 && filters[0].Resolve().Is("Crypt") {
		return data
	}
	header := v.file.scan(l.table[v.Number].place)
	number, generation := header.natural(), header.natural()
	return l.crypt.decrypt(l.crypt.streamMethod, data, number, generation)
}

// Charge counts bytes that are made from a leniently read file toward MaxInflatedBytes.
func (f *File) Charge(size int) error {
	if f.lenient.inflated += size; f.lenient.inflated > MaxInflatedBytes {
		return fmt.Errorf("%w: its pages and structure inflate to more than %d MiB", ErrLimit, MaxInflatedBytes>>20)
	}
	return nil
}

// Decode returns the content of a leniently read stream that is no image. Of damaged data it returns, as viewers show,
// what comes before the damage. Its error is not kept in the file.
func (v Value) Decode() ([]byte, error) {
	const setUpCost = 256
	if v.Kind != Stream {
		return nil, nil
	}
	if err := v.file.Charge(setUpCost); err != nil {
		return nil, err
	}
	data, parameters := v.Encoded(), v.Get("DecodeParms").List()
	err := v.file.Charge(len(data))
	for i, filter := range v.Get("Filter").List() {
		var options Value
		if i < len(parameters) {
			options = parameters[i].Resolve()
		}
		if err == nil {
			data, err = v.file.undo(filter.Resolve().Name(), options, data)
		}
	}
	return data, err
}

var rawInflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func (f *File) undo(filter string, options Value, data []byte) ([]byte, error) {
	var open func() io.Reader
	switch filter {
	case "Crypt":
		return data, nil
	case "FlateDecode", "Fl":
		inflater := rawInflaters.Get().(io.Reader)
		source := new(bytes.Reader)
		defer rawInflaters.Put(inflater)
		defer source.Reset(nil) // an idle inflater keeps no file alive
		open = func() io.Reader {
			const headerSize = 2 // of zlib, whose checksum viewers ignore
			source.Reset(data[min(headerSize, len(data)):])
			_ = inflater.(flate.Resetter).Reset(source, nil) // it never fails
			return inflater
		}
	case "LZWDecode", "LZW":
		open = func() io.Reader {
			if options.Get("EarlyChange").Int() == 0 {
				return lzw.NewReader(bytes.NewReader(data), lzw.MSB, 8)
			}
			return tifflzw.NewReader(bytes.NewReader(data), tifflzw.MSB, 8)
		}
	case "ASCII85Decode", "A85":
		digits, _, _ := bytes.Cut(bytes.TrimPrefix(data, []byte("<~")), []byte("~"))
		open = func() io.Reader { return ascii85.NewDecoder(bytes.NewReader(digits)) }
	case "ASCIIHexDecode", "AHx":
		digits, _, _ := bytes.Cut(data, []byte(">"))
		digits = append(bytes.Map(dropSpace, digits), '0') // which completes an odd digit
		open = func() io.Reader { return hex.NewDecoder(bytes.NewReader(digits)) }
	case "RunLengthDecode", "RL":
		open = func() io.Reader { return &runLengthReader{encoded: data} }
	default:
		return nil, fmt.Errorf("a stream has the unknown filter %.30q", filter)
	}
	plain, err := f.readWithinLimit(open, len(data))
	if predictor := options.Get("Predictor").Int(); err == nil && predictor > 1 {
		return undoPNGPredictors(plain, options)
	}
	return plain, err
}

func dropSpace(r rune) rune {
	if r <= ' ' {
		return -1
	}
	return r
}

// readWithinLimit measures a long stream before it takes memory for it, so that refusing one takes none.
func (f *File) readWithinLimit(open func() io.Reader, encodedSize int) ([]byte, error) {
	const short, usualRatio = 1 << 20, 4
	source := open()
	head := bytes.NewBuffer(make([]byte, 0, min(short, usualRatio*encodedSize)+bytes.MinRead))
	_, _ = head.ReadFrom(io.LimitReader(source, short)) // damage ends the data
	if err := f.Charge(head.Len()); err != nil || head.Len() < short {
		return head.Bytes(), err
	}
	rest, _ := io.CopyN(io.Discard, source, int64(MaxInflatedBytes-f.lenient.inflated+1))
	if err := f.Charge(int(rest)); err != nil {
		return nil, err
	}
	whole := make([]byte, short+rest)
	_, _ = io.ReadFull(open(), whole)
	return whole, nil
}

// runLengthReader follows ISO 32000-1, 7.4.5.
type runLengthReader struct {
	encoded, pending []byte
	repeated         [128]byte
}

func (r *runLengthReader) Read(to []byte) (int, error) {
	const endOfData = 128
	if len(r.pending) == 0 {
		if len(r.encoded) < 2 || r.encoded[0] == endOfData {
			return 0, io.EOF
		}
		if length := int(r.encoded[0]); length < endOfData {
			end := min(length+2, len(r.encoded))
			r.pending, r.encoded = r.encoded[1:end], r.encoded[end:]
		} else {
			r.pending = r.repeated[:257-length]
			for i := range r.pending {
				r.pending[i] = r.encoded[1]
			}
			r.encoded = r.encoded[2:]
		}
	}
	n := copy(to, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// undoPNGPredictors works in place, on rows of single bytes: only images have others.
func undoPNGPredictors(rows []byte, options Value) ([]byte, error) {
	const firstPNGPredictor, pngSub, pngAverage, pngPaeth = 10, 1, 3, 4
	if options.Get("Predictor").Int() < firstPNGPredictor || options.Get("Colors").Int() > 1 {
		return nil, errors.New("a stream has an unusual predictor")
	}
	columns, data := max(1, options.Get("Columns").Int()), rows[:0]
	for ; len(rows) > 1; rows = rows[min(columns+1, len(rows)):] {
		predictor, start := rows[0], len(data)
		data = append(data, rows[1:min(columns+1, len(rows))]...)
		var left, aboveLeft int
		for i := start; i < len(data); i++ {
			above := 0
			if start > 0 {
				above = int(data[i-columns])
			}
			switch predictor {
			case pngSub:
				data[i] += byte(left)
			case pngUp:
				data[i] += byte(above)
			case pngAverage:
				data[i] += byte((left + above) / 2)
			case pngPaeth:
				data[i] += byte(nearest(left+above-aboveLeft, left, above, aboveLeft))
			}
			left, aboveLeft = int(data[i]), above
		}
	}
	return data, nil
}

// nearest returns the first of the candidates that is nearest to the estimate.
func nearest(estimate, best int, others ...int) int {
	for _, other := range others {
		if max(other-estimate, estimate-other) < max(best-estimate, estimate-best) {
			best = other
		}
	}
	return best
}
