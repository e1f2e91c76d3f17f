package submitted

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"vidimus/internal/pdffile"
)

// maxMetadata is the largest XMP packet that is edited.
const maxMetadata = 1 << 20

// standard is one that a file claims by properties in a namespace of its XMP.
type standard struct{ name, namespace string }

var (
	pdfA  = standard{"PDF/A", "http://www.aiim.org/pdfa/ns/id/"}
	pdfUA = standard{"PDF/UA", "http://www.aiim.org/pdfua/ns/id/"}
	// The evidence pages meet none of these.
	otherStandards = []standard{
		{"PDF/X", "http://www.npes.org/pdfx/ns/id/"}, {"PDF/VT", "http://www.npes.org/pdfvt/ns/id/"},
		{"PDF/E", "http://www.aiim.org/pdfe/ns/id/"}, {"Well-Tagged PDF", "http://pdfa.org/declarations/"},
	}
)

// UASchema describes PDF/UA's identifier, which PDF/A does not know, as an item of the extension schemas (ISO 19005-3, 6.6.2.3).
const UASchema = `<rdf:li rdf:parseType="Resource"` +
	` xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">` +
	`<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>` +
	`<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>` +
	`<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>` +
	`<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">` +
	`<pdfaProperty:name>part</pdfaProperty:name>` +
	`<pdfaProperty:valueType>Integer</pdfaProperty:valueType>` +
	`<pdfaProperty:category>internal</pdfaProperty:category>` +
	`<pdfaProperty:description>Part of ISO 14289</pdfaProperty:description>` +
	`</rdf:li></rdf:Seq></pdfaSchema:property></rdf:li>`

// Claims is what an appended file says of the standards that it meets.
type Claims struct {
	Metadata          []byte // the XMP packet to put in place of the file's, or nil to keep that
	Info              []byte // likewise for its information dictionary
	Archival, Tagged  bool   // it still claims PDF/A, and PDF/UA
	Dropped           []string
	RelabelledAsPart3 bool
}

// canEditMetadata is false for a packet whose claims could not be found, or that a verifier could not read.
func (d *Document) canEditMetadata() bool {
	stream := d.File.Catalog().Get("Metadata")
	packet, err := stream.Decode()
	if err != nil || bytes.Contains(packet, []byte("\x00<")) || bytes.Contains(packet, []byte("<\x00")) || stream.Kind != pdffile.Stream && stream.Kind != pdffile.Null {
		return false
	}
	for _, s := range append(otherStandards, pdfA, pdfUA) {
		if bytes.Contains(packet, []byte(s.namespace)) &&
			(len(packet) > maxMetadata || bytes.Contains(packet, []byte(`xmlns="`+s.namespace)) || bytes.Contains(packet, []byte(`xmlns='`+s.namespace))) {
			return false
		}
	}
	return true
}

// Claims keeps the file's claims that evidence pages and attachments leave true. Exhibits leave none.
func (d *Document) Claims(withExhibits bool) (claims Claims) {
	stream := d.File.Catalog().Get("Metadata")
	original, _ := stream.Decode() // canEditMetadata has read it
	packet := original
	drop := func(s standard) {
		if properties := s.properties(packet, `\w+`); properties != nil && properties.Match(packet) {
			packet, claims.Dropped = properties.ReplaceAll(packet, nil), append(claims.Dropped, s.name)
		}
	}
	for _, s := range otherStandards {
		drop(s)
	}
	if info := d.File.Trailer.Get("Info"); info.Entry("GTS_PDFXVersion").Kind != pdffile.Null {
		claims.Info = info.With(pdffile.Entry{Key: "GTS_PDFXVersion"}, pdffile.Entry{Key: "GTS_PDFXConformance"})
		if !slices.Contains(claims.Dropped, "PDF/X") {
			claims.Dropped = append(claims.Dropped, "PDF/X")
		}
	}
	// PDF/UA-1 wants headings with levels or without, and not both. PDF/UA-2 wants another set of tags.
	hasTags := d.File.Catalog().Get("StructTreeRoot").Kind == pdffile.Dict
	if claims.Tagged = !withExhibits && hasTags && !d.found.plainHeading && pdfUA.value(packet, "part") == "1"; !claims.Tagged {
		drop(pdfUA)
	}
	// Parts 1 and 2 forbid evidence.json as an attachment. Part 3 is part 2 without that rule, but asks more of
	// attachments than a file of part 2 may have given its own. Part 4 allows it at levels E and F.
	switch part := pdfA.value(packet, "part"); {
	case withExhibits:
	case part == "3", part == "4" && pdfA.value(packet, "conformance") != "":
		claims.Archival = true
	case part == "4" && !d.found.attachments:
		claims.Archival = true
		packet = pdfA.properties(packet, "part").ReplaceAllFunc(packet, func(property []byte) []byte {
			return slices.Concat(property, []byte(strings.NewReplacer(":part", ":conformance", `"4"`, `"F"`, "'4'", "'F'", ">4<", ">F<").Replace(string(property))))
		})
	case (part == "1" || part == "2") && !d.found.attachments:
		claims.Archival, claims.RelabelledAsPart3 = true, true
		packet = pdfA.properties(packet, "part").ReplaceAllFunc(packet, func(property []byte) []byte {
			return []byte(strings.NewReplacer(`"`+part+`"`, `"3"`, "'"+part+"'", "'3'", ">"+part+"<", ">3<").Replace(string(property)))
		})
		packet = pdfA.properties(packet, "(?:amd|corr)").ReplaceAll(packet, nil)
	}
	if !claims.Archival {
		drop(pdfA)
	} else if claims.Tagged && pdfA.value(packet, "part") == "3" {
		packet = withUASchema(packet)
	}
	if !bytes.Equal(packet, original) || stream.Entry("Filter").Kind != pdffile.Null {
		claims.Metadata = packet
	}
	return claims
}

// withUASchema adds the description that some producers forget when they claim both standards.
func withUASchema(packet []byte) []byte {
	const namespace = "http://www.aiim.org/pdfa/ns/extension/"
	if regexp.MustCompile(`namespaceURI\s*(?:>|=\s*["'])\s*` + regexp.QuoteMeta(pdfUA.namespace)).Match(packet) {
		return packet
	}
	if list := regexp.MustCompile(`<pdfaExtension:schemas[^>]*>\s*<rdf:Bag>`).FindIndex(packet); list != nil {
		return slices.Concat(packet[:list[1]], []byte(UASchema), packet[list[1]:])
	}
	const description = `<rdf:Description rdf:about="" xmlns:pdfaExtension="` + namespace + `"><pdfaExtension:schemas><rdf:Bag>` +
		UASchema + "</rdf:Bag></pdfaExtension:schemas></rdf:Description>"
	return bytes.Replace(packet, []byte("</rdf:RDF>"), []byte(description+"</rdf:RDF>"), 1)
}

// properties returns a pattern for the standard's properties of a name, as attributes or as elements, with the value
// as one of its groups. It is nil if the packet does not use the namespace. The packet is edited as text, since all
// else in it must stay as it is.
func (s standard) properties(packet []byte, name string) *regexp.Regexp {
	if !bytes.Contains(packet, []byte(s.namespace)) {
		return nil
	}
	var prefixes []string
	for _, match := range regexp.MustCompile(`xmlns:([-\w.]{1,64})\s*=\s*["']`+regexp.QuoteMeta(s.namespace)+`["']`).FindAllSubmatch(packet, 16) {
		prefixes = append(prefixes, regexp.QuoteMeta(string(match[1])))
	}
	if prefixes == nil {
		return nil
	}
	name = `(?:` + strings.Join(prefixes, "|") + `):` + name
	return regexp.MustCompile(`\s` + name + `\s*=\s*(?:"([^"]*)"|'([^']*)')|<` + name + `(?:\s[^>]*[^/>]|\s)?>((?s:.*?))</` + name + `\s*>`)
}

func (s standard) value(packet []byte, name string) string {
	if pattern := s.properties(packet, name); pattern != nil {
		if match := pattern.FindSubmatch(packet); match != nil {
			return string(bytes.Join(match[1:], nil))
		}
	}
	return ""
}
