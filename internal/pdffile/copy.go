package pdffile

import (
	"bytes"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
)

// Copier writes objects of a leniently read file into another file, each once, under new numbers.
type Copier struct {
	to      *Writer
	from    *File
	omit    func(Value) bool
	refs    map[int]Ref
	pending []int
	scratch []byte
}

// NewCopier returns a Copier that writes null in place of each dictionary or stream for which omit is true.
func NewCopier(to *Writer, from *File, omit func(Value) bool) *Copier {
	return &Copier{to: to, from: from, omit: omit, refs: map[int]Ref{}}
}

// Append spells a value for the new file. What it refers to is written by Flush.
func (c *Copier) Append(dst []byte, v Value) []byte {
	if v.Number == 0 {
		return c.appendDirect(dst, v)
	}
	if !c.from.Has(v.Number) {
		return append(dst, "null"...)
	}
	ref, known := c.refs[v.Number]
	if !known {
		ref = c.to.Reserve(1)
		c.refs[v.Number], c.pending = ref, append(c.pending, v.Number)
	}
	return ref.Append(dst)
}

func (c *Copier) appendDirect(dst []byte, v Value) []byte {
	switch {
	case v.Kind == Array:
		dst = append(dst, '[')
		for _, item := range v.items {
			dst = append(c.Append(dst, item), ' ')
		}
		return append(dst, ']')
	case v.Kind == Dict && !c.omit(v):
		return append(c.AppendEntries(append(dst, "<<"...), v), ">>"...)
	case v.Kind == Keyword, v.Kind == String, v.Kind == Name:
		return append(dst, v.Raw...)
	}
	return append(dst, "null"...)
}

// AppendEntries spells the entries of a dictionary, but for some keys.
func (c *Copier) AppendEntries(dst []byte, dict Value, but ...string) []byte {
	for key, value := range dict.Pairs() {
		if !slices.ContainsFunc(but, key.Is) {
			dst = c.Append(append(append(dst, key.Raw...), ' '), value)
		}
	}
	return dst
}

// AppendChosen spells those entries of a dictionary that have one of the keys.
func (c *Copier) AppendChosen(dst []byte, dict Value, keys ...string) []byte {
	for key, value := range dict.Pairs() {
		if slices.ContainsFunc(keys, key.Is) {
			dst = c.Append(append(append(dst, key.Raw...), ' '), value)
		}
	}
	return dst
}

// streamKeysLeft would fetch data from outside the file, or speak of the file that a stream came from.
var streamKeysLeft = []string{"Length", "F", "FFilter", "FDecodeParms", "Ref", "OPI", "PieceInfo", "Metadata", "AF", "StructParent", "StructParents"}

// Flush writes all that the values so far refer to. No object may be open.
func (c *Copier) Flush() {
	for len(c.pending) > 0 {
		number := c.pending[len(c.pending)-1]
		c.pending = c.pending[:len(c.pending)-1]
		v := c.from.Peek(number)
		if v.Kind != Stream || c.omit(v) {
			c.scratch = append(c.appendDirect(c.scratch[:0], v), ' ')
			c.to.BeginPacked(c.refs[number]).Bytes(c.scratch).End()
			continue
		}
		c.scratch = c.AppendEntries(append(c.scratch[:0], "<<"...), v, streamKeysLeft...)
		c.to.Begin(c.refs[number]).Bytes(c.scratch)
		if v.Entry("Subtype").Kind == Null && v.Entry("BBox").Kind != Null && v.Entry("PatternType").Kind == Null && v.Entry("ShadingType").Kind == Null {
			c.to.Raw("/Subtype/Form") // viewers do not ask that of an annotation's appearance, but do of what a page draws
		}
		c.to.EndCopied(v)
	}
}

// EndCopied is EndStream with the data of a leniently read stream, whose filters the dictionary must name.
func (w *Writer) EndCopied(stream Value) {
	data := stream.Encoded()
	if l := stream.file.lenient; l.Damaged && stream.Get("Filter").only().Is("FlateDecode") {
		data = l.mendDeflated(data, min(mendingRatio*len(stream.file.Data), MaxInflatedBytes))
	}
	w.Grow(len(data))
	if stream.Entry("Filter").Kind == Null && stream.Entry("DecodeParms").Kind == Null {
		w.EndCompressed(data)
	} else {
		w.EndStream(data)
	}
}

// mendingRatio keeps the search for damage in proportion to a file's size.
const mendingRatio = 32

// mendDeflated replaces a damaged stream by a sound one of what comes before the damage, which is what viewers show.
// It gives up once it has inflated limit bytes of a file.
func (l *lenientState) mendDeflated(data []byte, limit int) []byte {
	inflateTo := func(to io.Writer) error {
		inflater, err := zlib.NewReader(bytes.NewReader(data))
		if err == nil {
			var size int64
			size, err = io.Copy(to, io.LimitReader(inflater, int64(2*limit-l.repaired)))
			l.repaired += int(size)
		}
		return err
	}
	if l.repaired > limit || inflateTo(io.Discard) == nil || l.repaired > limit {
		return data
	}
	var sound bytes.Buffer
	zip := fast.Get().(*zlib.Writer)
	defer fast.Put(zip)
	zip.Reset(&sound)
	_ = inflateTo(zip) // it ends at the damage again
	_ = zip.Close()
	zip.Reset(nil)
	return sound.Bytes()
}
