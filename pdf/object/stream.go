package object

import (
	"bytes"

	"github.com/klauspost/compress/zlib"
)

// EndStream ends the open dictionary of the open object, and closes the object with data as its stream.
func (w *Writer) EndStream(data []byte) {
	w.Raw("/Length ").Int(len(data)).Raw(">>\nstream\n").Bytes(data).Raw("\nendstream").End()
}

// EndDeflated is EndStream for plain data, which it compresses if that makes it smaller.
func (w *Writer) EndDeflated(data []byte) {
	if packed := w.zip.deflate(data); len(packed) < len(data) {
		w.Raw("/Filter/FlateDecode")
		data = packed
	}
	w.EndStream(data)
}

// deflater compresses at the fastest level, and keeps its tables and its buffer.
type deflater struct {
	writer *zlib.Writer
	packed bytes.Buffer
}

// deflate's result is good until the next call.
func (d *deflater) deflate(data []byte) []byte {
	if d.writer == nil {
		d.writer, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only on an unknown level
	}
	d.packed.Reset()
	d.writer.Reset(&d.packed)
	_, _ = d.writer.Write(data) // writing to memory cannot fail
	_ = d.writer.Close()
	return d.packed.Bytes()
}

// Deflate compresses data that is kept for many files.
func Deflate(data []byte) []byte {
	return new(deflater).deflate(data)
}
