package cms

import (
	"bytes"
	"encoding/asn1"
)

const (
	maxNesting  = 64
	constructed = 0x20
	longTag     = 0x1f
	indefinite  = 0x80
)

var endOfContents = []byte{0, 0}

// toDER spells a BER value (X.690, 8.1 and 8.7) with lengths that are definite and short, and octet strings in one piece.
// What is signed within a container is DER already, and so stays as it is. The libraries that can do this keep it private.
func toDER(ber []byte) (der, rest []byte, ok bool) {
	value, rest, ok := readBER(ber, 0)
	return encode(value), rest, ok
}

func encode(value asn1.RawValue) []byte {
	der, _ := asn1.Marshal(value) // a raw value always can be
	return der
}

// readBER returns the first value, with its contents in DER.
func readBER(ber []byte, depth int) (value asn1.RawValue, rest []byte, ok bool) {
	if len(ber) < 2 || ber[0]&^constructed == 0 || ber[0]&longTag == longTag || depth > maxNesting {
		return value, nil, false
	}
	value = asn1.RawValue{Class: int(ber[0] >> 6), Tag: int(ber[0] & longTag), IsCompound: ber[0]&constructed != 0}
	contents, open := ber[2:], ber[1] == indefinite
	if !open {
		if contents, rest, ok = cutDefinite(ber[1:]); !ok {
			return value, nil, false
		}
	}
	if !value.IsCompound {
		value.Bytes = contents
		return value, rest, !open
	}
	inPieces := isOctetString(value)
	for open && !bytes.HasPrefix(contents, endOfContents) || !open && len(contents) > 0 {
		var member asn1.RawValue
		if member, contents, ok = readBER(contents, depth+1); !ok || inPieces && !isOctetString(member) {
			return value, nil, false
		}
		if inPieces {
			value.Bytes = append(value.Bytes, member.Bytes...)
		} else {
			value.Bytes = append(value.Bytes, encode(member)...)
		}
	}
	if value.IsCompound = !inPieces; open {
		rest = contents[len(endOfContents):]
	}
	return value, rest, true
}

func isOctetString(value asn1.RawValue) bool {
	return value.Class == asn1.ClassUniversal && value.Tag == asn1.TagOctetString
}

// cutDefinite reads a length, and cuts what follows it after so many bytes.
func cutDefinite(ber []byte) (contents, rest []byte, ok bool) {
	length, rest := int(ber[0]), ber[1:]
	if digits := length - indefinite; digits > 0 {
		for length = 0; digits > 0; digits-- {
			if len(rest) == 0 || length > len(rest) {
				return nil, nil, false
			}
			length, rest = length<<8|int(rest[0]), rest[1:]
		}
	}
	if length > len(rest) {
		return nil, nil, false
	}
	return rest[:length], rest[length:], true
}
