package signing

import (
	"bytes"
	"crypto"
	"encoding/hex"
	"errors"
	"fmt"

	"vidimus/signing/internal/cms"
)

// updateSize is ample for what an update holds besides its container and the catalog.
const updateSize = 1536

var errNoRoom = errors.New("the signature does not fit the room kept for it")

// blank is a whole file that lacks only the value of its last signature.
type blank struct {
	file       []byte
	start, end int // of the hexadecimal string that takes the value, with its brackets
}

// newBlank writes the byte range of a signature whose /ByteRange and /Contents values start at the given offsets.
// They are known by construction and never searched for, so nothing in the document can be mistaken for them.
func newBlank(file []byte, byteRange, contents, room int) (blank, error) {
	b := blank{file: file, start: contents, end: contents + hex.EncodedLen(room) + len("<>")}
	text := fmt.Appendf(nil, "[0 %d %d %d]", b.start, b.end, len(file)-b.end)
	// The array and the spaces after it reach up to the next key.
	slot := file[byteRange:][:max(0, bytes.IndexByte(file[byteRange:], '/'))]
	if len(slot) < len(text) || slot[0] != '[' || b.end > len(file) || file[b.start] != '<' || file[b.end-1] != '>' {
		return blank{}, errors.New("the signature's placeholders are not where they were written")
	}
	for i := copy(slot, text); i < len(slot); i++ {
		slot[i] = ' '
	}
	return b, nil
}

func (b blank) digest(hash crypto.Hash) []byte {
	return cms.Sum(hash, b.file[:b.start], b.file[b.end:])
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
