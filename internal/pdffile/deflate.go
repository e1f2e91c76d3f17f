package pdffile

import (
	"bytes"

	"github.com/klauspost/compress/zlib"
)

// EndDeflated is EndStream for plain data, which it compresses if that makes it smaller.
func (w *Writer) EndDeflated(data []byte) {
	const filter = "/Filter/FlateDecode"
	if deflated := w.zip.deflate(data); len(filter)+len(deflated) < len(data) {
		w.Raw(filter)
		data = deflated
	}
	w.Grow(len(data))
	w.EndStream(data)
}

// Deflate compresses data that is kept for many files.
func Deflate(data []byte) []byte { return new(deflater).deflate(data) }

// deflater keeps its memory from one stream to the next. The zero deflater is ready.
type deflater struct {
	zip *zlib.Writer
	out bytes.Buffer
}

// deflate returns bytes that are good until the next call.
func (d *deflater) deflate(data []byte) []byte {
	if d.zip == nil {
		d.zip, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // fails only on an unknown level
	}
	d.out.Reset()
	d.zip.Reset(&d.out)
	_, _ = d.zip.Write(data) // writing to memory cannot fail
	_ = d.zip.Close()
	return d.out.Bytes()
}
