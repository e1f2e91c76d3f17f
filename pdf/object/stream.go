package object

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/zlib"
)

// EndStream ends the open dictionary of the open object, and closes the object with data as its stream.
func (w *Writer) EndStream(data []byte) {
	w.Grow(len(data))
	w.Raw("/Length ").Int(len(data)).Raw(">>\nstream\n").Bytes(data).Raw("\nendstream").End()
}

// EndDeflated is EndStream for plain data, which it compresses if that makes it smaller.
func (w *Writer) EndDeflated(data []byte) {
	w.Grow(len(data) + len(data)>>10)
	mark := len(w.buf)
	w.Raw("/Filter/FlateDecode/Length ")
	lengthStart := len(w.buf)
	lengthEnd := len(w.Int(len(data)).buf) // holds the place of a length that will be no longer
	start := len(w.Raw(">>\nstream\n").buf)

	if w.zip == nil {
		w.zip = newDeflater()
	}
	deflate(w.zip, (*sink)(w), data)
	packed := len(w.buf) - start
	if packed >= len(data) {
		w.buf = w.buf[:mark]
		w.EndStream(data)
		return
	}
	length := w.buf[lengthStart:lengthEnd]
	copy(length, "                   ")
	putDigits(length, packed)
	w.Raw("\nendstream").End()
}

// sink lets the compressor write straight into the file.
type sink Writer

func (s *sink) Write(data []byte) (int, error) {
	s.buf = append(s.buf, data...)
	return len(data), nil
}

// Deflate compresses data that is kept for many files.
func Deflate(data []byte) []byte {
	var packed bytes.Buffer
	deflate(newDeflater(), &packed, data)
	return packed.Bytes()
}

func newDeflater() *zlib.Writer {
	zip, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only on an unknown level
	return zip
}

func deflate(zip *zlib.Writer, memory io.Writer, data []byte) {
	zip.Reset(memory)
	_, _ = zip.Write(data) // writing to memory cannot fail
	_ = zip.Close()
}
