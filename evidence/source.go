package evidence

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// A source is JSON as it was sent, or else JSON packed with its parts: packedMagic, and then for each part its name,
// its content and the digest of its content in base64, each after its length in four bytes. The JSON is the part
// DocumentPart. Accepted calls are stored in this form, so it may never change.
const packedMagic = "\x00parts1\n"

const lengthSize = 4

var errDamagedSource = errors.New("the packed document is damaged")

// source is a source taken apart.
type source struct {
	json   []byte
	parts  []*part // in the order sent
	byName map[string]*part
	packed []byte // the whole, if it was packed
}

func isPacked(body []byte) bool { return bytes.HasPrefix(body, []byte(packedMagic)) }

func openSource(body []byte) (source, error) {
	if !isPacked(body) {
		return source{json: body}, nil
	}
	s := source{packed: body}
	for rest := body[len(packedMagic):]; len(rest) > 0; {
		var fields [3][]byte
		for i := range fields {
			if len(rest) < lengthSize || int64(len(rest)-lengthSize) < int64(binary.BigEndian.Uint32(rest)) {
				return s, errDamagedSource
			}
			end := lengthSize + int(binary.BigEndian.Uint32(rest))
			fields[i], rest = rest[lengthSize:end:end], rest[end:]
		}
		unpacked := &part{Part: Part{Name: string(fields[0]), Content: fields[1]}}
		copy(unpacked.base64Digest[:], fields[2])
		if err := s.add(unpacked); err != nil {
			return s, err
		}
	}
	if s.json == nil {
		return s, invalid("the form has no part %q, which holds the JSON; the parts sent are: %s", DocumentPart, s.partNames())
	}
	return s, nil
}

func (s *source) add(sent *part) error {
	switch {
	case s.byName[sent.Name] != nil, sent.Name == DocumentPart && s.json != nil:
		return invalid("the part %s is repeated; give each part a name of its own", quoted(sent.Name))
	case sent.Name == DocumentPart:
		s.json = sent.Content
		return nil
	case s.byName == nil:
		s.byName = map[string]*part{}
	}
	s.parts, s.byName[sent.Name] = append(s.parts, sent), sent
	return nil
}

// pack returns a source that holds one document of a batch, and the parts that it uses.
func pack(document []byte, parts []*part) []byte {
	parts = append(parts, &part{Part: Part{Name: DocumentPart, Content: document}})
	size := len(packedMagic)
	for _, used := range parts {
		size += 3*lengthSize + len(used.Name) + len(used.Content) + len(used.base64Digest)
	}
	packed := append(make([]byte, 0, size), packedMagic...)
	for _, used := range parts {
		packed = appendField(appendField(appendField(packed, []byte(used.Name)), used.Content), used.base64Digest[:])
	}
	return packed
}

func appendField(packed, field []byte) []byte {
	return append(binary.BigEndian.AppendUint32(packed, uint32(len(field))), field...)
}

// invalid returns an error about the request as a whole.
func invalid(format string, args ...any) *InvalidError {
	return &InvalidError{Errors: []FieldError{{Detail: fmt.Sprintf(format, args...)}}}
}
