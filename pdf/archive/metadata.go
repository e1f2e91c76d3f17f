package archive

import (
	"bytes"
	"encoding/xml"
	"time"

	"vidimus/internal/pdffile"
	"vidimus/pdf/submitted"
)

const (
	producer       = "Vidimus"
	maxTitleLength = 1000 // the page has the whole title
)

const packetStart = `<?xpacket begin="` + "\ufeff" + `" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about=""` +
	` xmlns:dc="http://purl.org/dc/elements/1.1/"` +
	` xmlns:xmp="http://ns.adobe.com/xap/1.0/"` +
	` xmlns:pdf="http://ns.adobe.com/pdf/1.3/"`

// claims ends the tag that packetStart opens.
const claims = ` xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/"` +
	` xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/"` +
	` xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/">
<pdfaid:part>3</pdfaid:part><pdfaid:conformance>A</pdfaid:conformance><pdfuaid:part>1</pdfuaid:part>
<pdfaExtension:schemas><rdf:Bag>` + submitted.UASchema + `</rdf:Bag></pdfaExtension:schemas>
`

const packetEnd = `</rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="r"?>`

// writeMetadata writes the same title and time as XMP, for archives, and as the dictionary that most viewers read.
func (f *File) writeMetadata(about Description) (xmp, info pdffile.Ref) {
	title := pdffile.Clip(about.Title, maxTitleLength)
	at := about.At.UTC().Format(time.RFC3339)

	packet := bytes.NewBuffer(append(f.scratch[:0], packetStart...))
	if f.copied {
		packet.WriteString(">\n")
	} else {
		packet.WriteString(claims)
	}
	property := func(before, value, after string) {
		packet.WriteString(before)
		_ = xml.EscapeText(packet, []byte(value)) // writing to memory cannot fail
		packet.WriteString(after)
	}
	property("<pdf:Producer>", producer, "</pdf:Producer>\n")
	property(`<dc:title><rdf:Alt><rdf:li xml:lang="x-default">`, title, "</rdf:li></rdf:Alt></dc:title>\n")
	property("<dc:identifier>", about.ID, "</dc:identifier>\n")
	property("<xmp:CreateDate>", at, "</xmp:CreateDate>")
	property("<xmp:ModifyDate>", at, "</xmp:ModifyDate>\n")
	packet.WriteString(packetEnd)
	f.scratch = packet.Bytes()

	w := &f.objects
	xmp = w.New()
	w.Raw("<</Type/Metadata/Subtype/XML").EndCompressed(f.scratch) // only PDF/A-1 wants it plain
	info = w.NewPacked()
	w.Raw("<</Title").Text(title).Raw("/Producer(" + producer + ")/CreationDate").Date(about.At).Raw("/ModDate").Date(about.At).Raw(">>").End()
	return xmp, info
}
