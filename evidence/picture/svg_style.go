package picture

import (
	"cmp"
	"encoding/xml"
	"maps"
	"slices"
	"strings"
)

// propertiesOf applies the cascade: attributes, then classes, then the style attribute.
func (s *cleanSVG) propertiesOf(element xml.StartElement) (properties, error) {
	own := properties{}
	for _, attribute := range element.Attr {
		if name := attribute.Name; name.Space == "" && name.Local != "xmlns" { // the others are editors' notes
			own[name.Local] = strings.TrimSpace(attribute.Value)
		}
	}
	var rules []classRule
	for class := range strings.FieldsSeq(own["class"]) {
		for _, rule := range s.classes[class] {
			if s.applied += rule.size; s.applied > 2*maxSVGBytes {
				return nil, errTooComplex
			}
			rules = append(rules, rule)
		}
	}
	slices.SortFunc(rules, func(a, b classRule) int { return cmp.Compare(a.order, b.order) })
	for _, rule := range append(rules, classRule{declarations: parseDeclarations(own["style"])}) {
		maps.Copy(own, rule.declarations)
	}
	return own, nil
}

// classRule is a rule of a style sheet. A later one wins.
type classRule struct {
	order, size  int
	declarations properties
}

// readStyleSheet knows rules for classes, which is what drawing programs export.
func (s *cleanSVG) readStyleSheet(element xml.StartElement) error {
	var sheet string
	if err := s.decoder.DecodeElement(&sheet, &element); err != nil {
		return err
	}
	for strings.TrimSpace(sheet) != "" {
		rule := svgClassRule.FindStringSubmatch(sheet)
		if rule == nil || s.shapes > 1 {
			return leftOut("styles other than for classes, ahead of the shapes")
		}
		declarations := parseDeclarations(rule[2])
		s.rules++
		for selector := range strings.SplitSeq(rule[1], ",") {
			class := strings.TrimSpace(selector)[1:]
			s.classes[class] = append(s.classes[class], classRule{s.rules, len(".a{}") + len(rule[2]), declarations})
		}
		sheet = sheet[len(rule[0]):]
	}
	return nil
}

func parseDeclarations(text string) properties {
	declarations := properties{}
	for declaration := range strings.SplitSeq(text, ";") {
		if key, value, ok := strings.Cut(declaration, ":"); ok {
			declarations[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return declarations
}
