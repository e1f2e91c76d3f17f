package evidence

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"net/url"
	"unicode/utf8"
)

// content is the bytes of a file or of an image.
type content struct {
	bytes     []byte
	digest    Digest
	hashed    hash.Cloner
	mediaType string // from a data: URI
}

func newContent(bytes []byte, mediaType string) content {
	hashed := sha256.New().(hash.Cloner)
	hashed.Write(bytes)
	return content{bytes: bytes, digest: Digest(hashed.Sum(nil)), hashed: hashed, mediaType: mediaType}
}

// contentShape leaves the member in evidence.json without a value; its object's check calls replaceContent.
var contentShape = shape[content]{
	schema: func() *schema { return &schema{Type: types{"string"}, ContentEncoding: "base64"} },
	read: func(p *parser, into *content) {
		if !p.isText("base64 text") {
			return
		}
		decoded, mediaType, err := DecodeContent(p.text)
		if err != nil {
			p.addError(err.Error())
		}
		*into = newContent(decoded, mediaType)
	},
}

func (members givenMembers) hasContent() bool { return members.has("content") || members.has("part") }

// replaceContent rewrites the object that is about to end in evidence.json, so that "sha256" stands for "content"
// or "part".
func (p *parser) replaceContent(members givenMembers, digest Digest) {
	if members.has("content") && members.has("part") {
		p.addErrorIn(members, "part", `stands in the place of "content"; send only one of them`)
	}
	start := members[0].start
	written := bytes.Clone(p.json[start:])
	p.json = p.json[:start]
	for _, m := range members {
		switch m.name {
		case "sha256": // it was found to agree
		case "content", "part":
			if !m.null {
				p.separate()
				p.writeDigest(digest)
			}
		default:
			p.separate()
			p.json = append(p.json, bytes.TrimPrefix(written[m.start-start:m.end-start], []byte(","))...)
		}
	}
}

func (p *parser) writeDigest(digest Digest) {
	p.json = append(hex.AppendEncode(append(p.json, `"sha256":"`...), digest[:]), '"')
}

// DecodeContent reads base64 or a data: URI (RFC 2397).
func DecodeContent(text []byte) (decoded []byte, mediaType string, err error) {
	const scheme, marker = "data:", ";base64"
	text = bytes.TrimLeft(text, " \t\r\n")
	if len(text) < len(scheme) || !bytes.EqualFold(text[:len(scheme)], []byte(scheme)) {
		decoded, err = decodeBase64(text)
		return decoded, "", err
	}
	header, payload, found := bytes.Cut(text[len(scheme):], []byte(","))
	if !found {
		return nil, "", errors.New(`is a data: URI without its comma, as in "data:image/png;base64,iVBOR…"`)
	}
	if end := len(header) - len(marker); end >= 0 && bytes.EqualFold(header[end:], []byte(marker)) {
		decoded, err = decodeBase64(payload)
		return decoded, string(header[:end]), err
	}
	unescaped, err := url.PathUnescape(string(payload))
	if err != nil {
		return nil, "", fmt.Errorf("is a data: URI with an %w", err)
	}
	return []byte(unescaped), string(header), nil
}

// decodeBase64 takes either alphabet, with or without padding, on lines that may be indented.
// A space within a line is refused: it is what a "+" becomes when it passes through a form.
func decodeBase64(text []byte) ([]byte, error) {
	text = bytes.TrimSpace(text)
	if bytes.IndexByte(text, ' ') >= 0 || bytes.IndexByte(text, '\t') >= 0 {
		joined := make([]byte, 0, len(text))
		for line := range bytes.Lines(text) {
			joined = append(joined, bytes.TrimSpace(line)...)
		}
		text = joined
	}
	text = bytes.TrimRight(text, "=\r\n")
	encoding := base64.RawStdEncoding
	if bytes.IndexByte(text, '-') >= 0 || bytes.IndexByte(text, '_') >= 0 {
		encoding = base64.RawURLEncoding
	}
	// No encoder leaves stray bits at the end; a word, a path or a text that was cut off mostly does.
	decoded, err := encoding.Strict().AppendDecode([]byte{}, text)
	if err != nil {
		return nil, whyNotBase64(text)
	}
	return decoded, nil
}

func whyNotBase64(text []byte) error {
	const alphabets = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_\r\n"
	stray, size := utf8.DecodeRune(bytes.TrimLeft(text, alphabets))
	switch {
	case bytes.HasPrefix(text, []byte("http:")), bytes.HasPrefix(text, []byte("https:")):
		return errors.New("is a URL, and nothing is fetched; send the bytes themselves as base64")
	case stray == ' ':
		return errors.New(`is not base64: it holds a space, which may have been a "+"`)
	case size > 0:
		return fmt.Errorf("is not base64: it holds %q", stray)
	}
	return errors.New("is not base64: it is plain text, was cut off, or mixes the standard and the URL alphabet")
}
