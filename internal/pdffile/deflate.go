package pdffile

import (
	"bytes"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
)

const flateFilter = "/Filter/FlateDecode"

// Compressors are kept because one takes far longer to make than to compress a page. Pages, fonts and files gain a few
// hundredths from a longer search, for half as much time again. Tags repeat with small changes, and gain a fifth.
var fast, thorough = compressorPool(zlib.BestSpeed), compressorPool(5)

func compressorPool(level int) *sync.Pool {
	return &sync.Pool{New: func() any { return newCompressor(level) }}
}

func newCompressor(level int) *zlib.Writer {
	zip, _ := zlib.NewWriterLevel(nil, level) // fails only on an unknown level
	return zip
}

// EndCompressed is EndStream for plain data, given in parts, which it compresses unless that makes it longer.
func (w *Writer) EndCompressed(parts ...[]byte) {
	mark := len(w.buf)
	length := w.endDeflated(fast, func(zip *zlib.Writer) {
		for _, part := range parts {
			_, _ = zip.Write(part) // writing to memory cannot fail
		}
	})
	if len(flateFilter)+length >= lengthOf(parts) {
		w.buf = w.buf[:mark]
		w.EndStream(parts...)
	}
}

// endDeflated closes the open object with what write writes as its stream, and returns the stream's length.
func (w *Writer) endDeflated(compressors *sync.Pool, write func(*zlib.Writer)) int {
	lengthAt := len(w.Raw(flateFilter + "/Length ").buf)
	start := len(w.Raw(streamStart).buf)
	zip := compressors.Get().(*zlib.Writer)
	zip.Reset((*sink)(w))
	write(zip)
	_ = zip.Close()
	zip.Reset(nil) // an idle compressor keeps no file alive
	compressors.Put(zip)

	length := len(w.buf) - start
	w.buf = slices.Insert(w.buf, lengthAt, AppendInt(make([]byte, 0, 20), length)...)
	w.Raw(streamEnd).End()
	return length
}

// sink lets the compressor write straight into the file.
type sink Writer

func (s *sink) Write(data []byte) (int, error) {
	(*Writer)(s).Grow(len(data))
	s.buf = append(s.buf, data...)
	return len(data), nil
}

// Deflate compresses data that is kept for many files, as well as it can.
func Deflate(data []byte) []byte {
	var out bytes.Buffer
	zip := newCompressor(zlib.BestCompression)
	zip.Reset(&out)
	_, _ = zip.Write(data) // writing to memory cannot fail
	_ = zip.Close()
	return out.Bytes()
}
