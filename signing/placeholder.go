package signing

import (
	"bytes"
	"crypto"
	"encoding/hex"
	"errors"
	"fmt"

	"vidimus/internal/pdffile"
	"vidimus/signing/internal/cms"
)

// updateSize is ample for what an update holds besides its container and the catalog.
const updateSize = 1536

var errNoRoom = errors.New("the signature does not fit the room kept for it")

// placeholder is a whole file that lacks only the value of its last signature. Its offsets are known by construction and
// never searched for, so nothing in the document can be mistaken for them.
type placeholder struct {
	file       []byte
	previous   int // the length of the file before this update
	byteRange  int
	start, end int // of the hexadecimal string that takes the value, with its brackets
}

// byteRangeSlot is wide enough for a file of a terabyte.
const byteRangeSlot = "[                                        ]/Contents"

// endSignature ends the open dictionary of a signature with a byte range, and room bytes for the value.
func endSignature(update *pdffile.Update, room int) (p placeholder) {
	p.byteRange = update.Raw("/ByteRange").Size()
	p.start = update.Raw(byteRangeSlot).Size()
	p.end = update.Raw("<").Bytes(bytes.Repeat([]byte("00"), room)).Raw(">").Size()
	update.Raw(">>").End()
	return p
}

// in writes the byte range into the finished file, and checks that the range leaves out the value alone.
func (p placeholder) in(file []byte, previous int) (placeholder, error) {
	if !bytes.HasPrefix(file[p.byteRange:], []byte(byteRangeSlot+"<0")) || !bytes.HasSuffix(file[:p.end], []byte("0>")) {
		return p, errors.New("the signature's placeholders are not where they were written")
	}
	copy(file[p.byteRange:], fmt.Sprintf("[0 %d %d %d", p.start, p.end, len(file)-p.end))
	p.file, p.previous = file, previous
	return p, nil
}

func (p placeholder) digest(digests *cms.Digests, hash crypto.Hash) []byte {
	return digests.Sum(hash, p.file[:p.previous], p.file[p.previous:p.start], p.file[p.end:])
}

// fill writes the value, and returns the finished file.
func (p placeholder) fill(container []byte) ([]byte, error) {
	digits := p.file[p.start+1 : p.end-1]
	if hex.EncodedLen(len(container)) > len(digits) {
		return nil, errNoRoom
	}
	hex.Encode(digits, container)
	return p.file, nil
}

// retryIfNoRoom signs again when a timestamp token was larger than any before it. By then the room has grown to fit it.
func retryIfNoRoom(sign func() ([]byte, error)) (pdf []byte, err error) {
	const tries = 3
	for range tries {
		if pdf, err = sign(); !errors.Is(err, errNoRoom) {
			break
		}
	}
	return pdf, err
}
