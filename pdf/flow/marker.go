package flow

import "vidimus/pdf/tag"

// marker is the open marked content, as a [typeset.Marker]. It begins another for each actual text, rather than nest
// one: poppler takes the end of a nested sequence for that of the outer one, and loses the rest of the element.
type marker struct {
	tags       *tag.Tree
	owner      tag.Element
	actualText string
}

func (m *marker) AppendActualText(content []byte, text string) []byte {
	if m.owner == tag.Artifact || text == m.actualText {
		return content
	}
	m.actualText, content = text, tag.AppendEnd(append(content, ' '))
	if text == "" {
		return m.tags.AppendBegin(content, m.owner)
	}
	return m.tags.AppendBeginAs(content, m.owner, text)
}
