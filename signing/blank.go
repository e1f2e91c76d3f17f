package signing

import (
	"bytes"
	"crypto"
	"encoding/hex"
	"errors"
	"fmt"

	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/pdffile"
)

// updateSize is ample for what an update holds besides its container and the catalog.
const updateSize = 1536

var errNoRoom = errors.New("the signature does not fit the room kept for it")

// blank is a whole file that lacks only the value of its last signature.
type blank struct {
	file       []byte
	settled    int // the length of the file before this update
	start, end int // of the hexadecimal string that takes the value, with its brackets
}

// byteRangeSlot is wide enough for a file of a terabyte.
const byteRangeSlot = "[                                        ]/Contents"

// placeholders are where a signature's byte range and value lie. They are known by construction and never searched
// for, so nothing in the document can be mistaken for them.
type placeholders struct{ byteRange, start, end int }

// addSignature writes a signature dictionary, to which it adds a byte range and room bytes for the value.
func addSignature(update *pdffile.Update, dict []byte, room int) (reference []byte, at placeholders) {
	const key = "/ByteRange"
	head, number := bytes.TrimSuffix(dict, []byte(">>")), update.Next()
	at.byteRange = update.Put(number, head, []byte(key+byteRangeSlot+"<"), bytes.Repeat([]byte("00"), room), []byte(">>>")) + len(head) + len(key)
	at.start = at.byteRange + len(byteRangeSlot)
	at.end = at.start + hex.EncodedLen(room) + len("<>")
	return pdffile.Ref(number), at
}

// in writes the byte range into the finished file, and checks that the range leaves out the value alone.
func (at placeholders) in(file []byte, settled int) (blank, error) {
	if !bytes.HasPrefix(file[at.byteRange:], []byte(byteRangeSlot+"<0")) || !bytes.HasSuffix(file[:at.end], []byte("0>")) {
		return blank{}, errors.New("the signature's placeholders are not where they were written")
	}
	copy(file[at.byteRange:], fmt.Sprintf("[0 %d %d %d", at.start, at.end, len(file)-at.end))
	return blank{file: file, settled: settled, start: at.start, end: at.end}, nil
}

func (b blank) digest(digests *cms.Digests, hash crypto.Hash) []byte {
	return digests.Sum(hash, b.file[:b.settled], b.file[b.settled:b.start], b.file[b.end:])
}

// fill writes the value, and returns the finished file.
func (b blank) fill(container []byte) ([]byte, error) {
	digits := b.file[b.start+1 : b.end-1]
	if hex.EncodedLen(len(container)) > len(digits) {
		return nil, errNoRoom
	}
	hex.Encode(digits, container)
	return b.file, nil
}

// withRoom signs again when a timestamp token was larger than any before it. By then the room has grown to fit it.
func withRoom(sign func() ([]byte, error)) (pdf []byte, err error) {
	const tries = 3
	for range tries {
		if pdf, err = sign(); !errors.Is(err, errNoRoom) {
			break
		}
	}
	return pdf, err
}
