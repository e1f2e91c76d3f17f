package sealed

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	rdfNamespace = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	maxXMP       = 1 << 20
	maxXMPDepth  = 32
)

// toolProperties are what a tool that adds a timestamp leaves of itself.
var toolProperties = []xml.Name{
	{Space: "http://ns.adobe.com/pdf/1.3/", Local: "Producer"},
	{Space: "http://ns.adobe.com/xap/1.0/", Local: "ModifyDate"},
	{Space: "http://ns.adobe.com/xap/1.0/", Local: "MetadataDate"},
}

// statement is one value in an XMP packet, with the names of the properties that lead to it.
type statement struct{ path, value string }

// sameXMP reports whether two packets say the same but for toolProperties. Tools write the packet anew, in their own way.
func sameXMP(was, is []byte) bool {
	before, okBefore := statementsOf(was)
	after, okAfter := statementsOf(is)
	return okBefore && okAfter && slices.Equal(before, after)
}

func statementsOf(packet []byte) (statements []statement, ok bool) {
	budget := maxXMP - len(packet)
	add := func(path []xml.Name, value string) {
		path = slices.DeleteFunc(slices.Clone(path), func(name xml.Name) bool { return name.Space == rdfNamespace || name.Space == "adobe:ns:meta/" })
		if value = strings.TrimSpace(value); value != "" && budget >= 0 && len(path) > 0 && !slices.Contains(toolProperties, path[0]) {
			text := fmt.Sprintf("%q", path)
			statements, budget = append(statements, statement{text, value}), budget-len(text)
		}
	}
	var path []xml.Name
	decoder := xml.NewDecoder(bytes.NewReader(packet))
	for budget >= 0 && len(path) <= maxXMPDepth {
		token, err := decoder.Token()
		switch token := token.(type) {
		case nil:
			slices.SortStableFunc(statements, func(a, b statement) int { return strings.Compare(a.path, b.path) })
			return statements, errors.Is(err, io.EOF)
		case xml.StartElement:
			path = append(path, token.Name)
			for _, attribute := range token.Attr {
				if name := attribute.Name; name.Space != "" && name.Space != "xmlns" && (name.Space != rdfNamespace || name.Local == "resource") {
					add(append(path, name), attribute.Value)
				}
			}
		case xml.EndElement:
			path = path[:len(path)-1]
		case xml.CharData:
			add(path, string(token))
		}
	}
	return nil, false
}
