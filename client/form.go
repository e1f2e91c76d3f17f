package client

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"mime/multipart"
	"strconv"
)

// A part's headers take about as many bytes as base64 adds to a content of this size, so a smaller one stays in the JSON.
const smallestPart = 512

// form is the files that a call sends beside its JSON.
type form struct{ parts []part }

type part struct {
	name    string
	content []byte
}

// marshalers write each file and image with the name of a part in the place of its content.
func (f *form) marshalers() *json.Marshalers {
	type (
		plainFile  File
		plainImage Image
	)
	return json.JoinMarshalers(
		json.MarshalToFunc(func(encoder *jsontext.Encoder, file File) error {
			name := f.take(&file.Content)
			return json.MarshalEncode(encoder, withPart[plainFile]{plainFile(file), name})
		}),
		json.MarshalToFunc(func(encoder *jsontext.Encoder, image Image) error {
			name := f.take(&image.Content)
			return json.MarshalEncode(encoder, withPart[plainImage]{plainImage(image), name})
		}),
	)
}

type withPart[T any] struct {
	Members T      `json:",embed"`
	Part    string `json:"part,omitzero"`
}

// take moves a content into the form and returns its name, unless it is too small for that.
func (f *form) take(content *[]byte) string {
	if len(*content) < smallestPart {
		return ""
	}
	name := "#" + strconv.Itoa(len(f.parts))
	f.parts, *content = append(f.parts, part{name, *content}), nil
	return name
}

// body returns what is sent, and its type. The same call always gives the same bytes, by which unsettledCalls knows it.
func (f *form) body(document []byte) (body []byte, mediaType string, err error) {
	if len(f.parts) == 0 {
		return document, "application/json", nil
	}
	const headerSize = 160
	parts, hash, size := append([]part{{"document", document}}, f.parts...), sha256.New(), headerSize
	for _, part := range parts {
		hash.Write(part.content)
		size += headerSize + len(part.content)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size))
	writer := multipart.NewWriter(buffer)
	// No file can hold the digest of itself.
	if err := writer.SetBoundary(hex.EncodeToString(hash.Sum(nil)[:16])); err != nil {
		return nil, "", err
	}
	for _, part := range parts {
		field, err := writer.CreateFormFile(part.name, part.name) // proxies may treat a part without a file name as text
		if err == nil {
			_, err = field.Write(part.content)
		}
		if err != nil {
			return nil, "", err
		}
	}
	err = writer.Close()
	return buffer.Bytes(), writer.FormDataContentType(), err
}
