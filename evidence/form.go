package evidence

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"strings"
)

// SourceOf turns the body of a call into what [Read], [ReadBatch] and [Fingerprint] take. JSON stays as it is,
// whatever type it claims; multipart/form-data is packed. It fails with a *SyntaxError or an *InvalidError.
//
// Every body must pass through here, since those functions believe the digests in a packed source.
func SourceOf(body []byte, contentType string) ([]byte, error) {
	if isPacked(body) {
		return nil, syntaxError(body, 0, "the body is not UTF-8 text")
	}
	boundary := boundaryOf(body, contentType)
	if boundary == "" {
		return body, nil
	}
	return packForm(body, boundary)
}

// BeginsAsJSON reports whether a body opens a JSON object. Such a body is its own source.
func BeginsAsJSON(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("{"))
}

// boundaryOf returns the boundary of a body that is a form. Programs that set Content-Type themselves often lose it
// there, and the body's first line has it too.
func boundaryOf(body []byte, contentType string) string {
	if BeginsAsJSON(body) {
		return ""
	}
	_, parameters, _ := mime.ParseMediaType(contentType)
	if boundary := parameters["boundary"]; boundary != "" && bytes.Contains(body, []byte("--"+boundary)) {
		return boundary
	}
	const longest = 70 // RFC 2046, 5.1.1
	if line, _, found := bytes.Cut(bytes.TrimLeft(body, "\r\n"), []byte("\n")); found && bytes.HasPrefix(line, []byte("--")) {
		if boundary := bytes.TrimSpace(line[2:]); len(boundary) <= longest {
			return string(boundary)
		}
	}
	return ""
}

// packForm copies each part once, to its place in the source.
func packForm(body []byte, boundary string) ([]byte, error) {
	// Package multipart takes a form that ends within a part's header for a complete one.
	if !bytes.Contains(body, []byte("--"+boundary+"--")) {
		return nil, invalid("the form lacks its closing boundary; it may have been cut off")
	}
	form := multipart.NewReader(bytes.NewReader(body), boundary)
	packed := append(make([]byte, 0, len(body)+bytes.MinRead), packedMagic...)
	for {
		sent, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one means that the form is broken
			return packed, nil
		}
		if err == nil {
			packed, err = appendPart(packed, sent)
		}
		if refusal, ok := errors.AsType[*InvalidError](err); ok {
			return nil, refusal
		} else if err != nil {
			return nil, invalid("the form cannot be read as multipart/form-data: %s", quoted(err.Error()))
		}
	}
}

func appendPart(packed []byte, sent *multipart.Part) ([]byte, error) {
	// Not FormName, since curl calls each part an attachment when it is given another Content-Type.
	_, disposition, _ := mime.ParseMediaType(sent.Header.Get("Content-Disposition"))
	name, encoding := disposition["name"], strings.ToLower(sent.Header.Get("Content-Transfer-Encoding"))
	if name == "" {
		return nil, invalid(`a part has no name that can be read; each needs a header such as Content-Disposition: form-data; name="contract"`)
	}
	if !slices.Contains([]string{"", "binary", "8bit", "7bit"}, encoding) {
		return nil, invalid("the part %s has the Content-Transfer-Encoding %s; send its bytes as they are", quoted(name), quoted(encoding))
	}
	packed = appendField(appendField(packed, []byte(name)), nil) // the content's length is set below
	start, buffer := len(packed), bytes.NewBuffer(packed)
	if _, err := buffer.ReadFrom(sent); err != nil {
		return nil, err
	}
	packed = buffer.Bytes()
	binary.BigEndian.PutUint32(packed[start-lengthSize:], uint32(len(packed)-start))
	var digest Digest
	if name != DocumentPart {
		digest = digestAsBase64(packed[start:])
	}
	return appendField(packed, digest[:]), nil
}
