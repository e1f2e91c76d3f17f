package evidence

import (
	"encoding/hex"
	"fmt"
	"mime"
	"strconv"
	"strings"
)

// sentFile is a file before its members have been checked against each other.
type sentFile struct {
	File
	content content
	embed   bool
}

var fileObject = &object[sentFile]{
	noun: "a file",
	members: []member[sentFile]{
		required("name", nameShape, func(f *sentFile) *string { return &f.Name }, "The file's name."),
		optional("sha256", digestShape, func(f *sentFile) *Digest { return &f.SHA256 },
			"The digest of the file, in hexadecimal. Needed without content; with it, they must agree."),
		optional("size", sizeShape, func(f *sentFile) *int64 { return &f.Size }, "In bytes."),
		optional("media_type", mediaTypeShape, func(f *sentFile) *string { return &f.MediaType }, "What kind of file it is."),
		optional("content", contentShape, func(f *sentFile) *content { return &f.content },
			"The file itself, as base64 or a data: URI. It is embedded in the PDF, and its digest is printed."),
		optional("part", partShape, func(f *sentFile) *content { return &f.content },
			"In the place of content, the name of the part of a multipart request that holds the file."),
		optional("show", oneOf(ShowBefore, ShowAfter), func(f *sentFile) *Show { return &f.Show },
			"For a PDF. before: its pages open the sealed file, as a contract does. after: they follow the evidence pages, as exhibits."),
		optional("embed", booleanShape, func(f *sentFile) *bool { return &f.embed },
			"false, with show, gives the pages and the digest without the original as an attachment. It is refused for a signed PDF."),
	},
	check: checkFile,
}

var fileShape = shape[File]{schema: fileObject.schema, read: func(p *parser, into *File) {
	sent := sentFile{File: File{Size: -1}, embed: true}
	fileObject.read(p, &sent)
	*into = sent.File
}}

func checkFile(p *parser, file *sentFile, members givenMembers) {
	if p.checkShown(file, members); !members.hasContent() {
		if !members.has("sha256") {
			p.addErrorIn(members, "sha256", `is missing; a file needs "sha256" to name it or "content" to embed it, or "part" in the place of "content"`)
		}
		return
	}
	sent := file.content
	if members.has("sha256") && file.SHA256 != sent.digest {
		p.addErrorIn(members, "sha256", "disagrees with the content, whose SHA-256 is "+sent.digest.String())
	}
	if members.has("size") && file.Size != int64(len(sent.bytes)) {
		p.addErrorIn(members, "size", fmt.Sprintf("disagrees with the content, which has %d bytes", len(sent.bytes)))
	}
	if file.MediaType == "" && isMediaType(sent.mediaType) {
		file.MediaType = sent.mediaType
	}
	file.Embedded, file.Content, file.SHA256, file.Size = file.embed, sent.bytes, sent.digest, int64(len(sent.bytes))
	if file.Show == ShowBefore {
		file.Hashed = sent.hashed
	}
	p.replaceContent(members, sent.digest)
}

var digestShape = parsedText(schema{Pattern: "^[0-9a-fA-F]{64}$"}, func(text string, into *Digest) error {
	digits := strings.TrimPrefix(strings.TrimSpace(text), "sha256:")
	if len(digits) == hex.EncodedLen(len(into)) {
		if _, err := hex.Decode(into[:], []byte(digits)); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s is not a SHA-256, which has 64 hexadecimal digits", quoted(text))
})

var sizeShape = shape[int64]{
	schema: func() *schema { return &schema{Type: types{"integer"}, Minimum: new(0)} },
	read: func(p *parser, into *int64) {
		if p.kind != '0' {
			p.mismatch("a number of bytes")
			return
		}
		p.echo()
		// Languages that hold every number as a float write 1024.0.
		size, err := strconv.ParseUint(strings.TrimSuffix(string(p.text), ".0"), 10, 63)
		if *into = int64(size); err != nil {
			p.addError("must be a whole number of bytes in plain digits, such as 48213")
		}
	},
}

var mediaTypeShape = parsedText(schema{Examples: literals("application/pdf")}, func(text string, into *string) error {
	// A browser gives an empty type for a file that it does not know.
	if *into = strings.TrimSpace(text); *into != "" && !isMediaType(*into) {
		return fmt.Errorf(`%s is not a media type, such as "application/pdf" or "text/csv"`, quoted(text))
	}
	return nil
})

func isMediaType(text string) bool {
	const longest = 1024
	if len(text) > longest {
		return false
	}
	name, _, err := mime.ParseMediaType(text)
	return err == nil && strings.Contains(name, "/")
}
