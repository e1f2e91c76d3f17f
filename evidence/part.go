package evidence

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

// DocumentPart is the name of the part of a form that holds the JSON.
const DocumentPart = "document"

// Part is a file that is sent beside the JSON, which names it in the place of a "content".
type Part struct {
	Name    string
	Content []byte
}

// part is a Part, and what is known of it so far. It is hashed once, however often it is used.
type part struct {
	Part
	base64Digest Digest
	hashed       *content
	used         bool
	lastDocument *Document // the latest that uses it
}

func digestAsBase64(content []byte) Digest {
	const chunk = 3 << 12 // whole groups, so that only the last is padded
	hash, encoded := sha256.New(), []byte(nil)
	for ; len(content) > 0; content = content[min(chunk, len(content)):] {
		encoded = base64.StdEncoding.AppendEncode(encoded[:0], content[:min(chunk, len(content))])
		hash.Write(encoded)
	}
	return Digest(hash.Sum(nil))
}

// partUses follows the tokens for the members that name a part. It needs no grammar, so that a replay is recognised
// without hashing any part again: outside "data", a valid document has no other member of that name.
type partUses struct {
	dataDepth int   // of the object whose "data" is being read, or 0
	expected  bool  // the next token is the value of a "part"
	current   *part // what the current token names, if anything
	bytes     int   // of all uses so far
}

func (t *tokens) notePartName() {
	uses, depth := &t.uses, len(t.canonical.open)
	if uses.dataDepth > 0 && depth > uses.dataDepth {
		return
	}
	uses.dataDepth, uses.expected = 0, sameWords(string(t.text), "part")
	if sameWords(string(t.text), "data") {
		uses.dataDepth = depth
	}
}

// usePart reports whether the current token names a part. If so, the fingerprint gets the part as a "content".
func (t *tokens) usePart() bool {
	expected := t.uses.expected
	if t.uses.expected, t.uses.current = false, nil; !expected || t.kind != '"' || t.broken {
		return false
	}
	named := t.source.byName[string(t.text)]
	if named == nil {
		return false
	}
	named.used, t.uses.current = true, named
	t.canonical.rename("content")
	t.canonical.base64(named.Content, named.base64Digest)
	if t.uses.bytes += len(named.Content); len(t.source.json)+t.uses.bytes > MaxRequestBytes {
		t.stop(partsTooLarge)
	}
	return true
}

func (t *tokens) refuseUnusedParts() {
	for _, sent := range t.source.parts {
		if !sent.used {
			t.addErrorAt("", fmt.Sprintf(`the part %s is not used; name it as the "part" of a file or an image, or leave it out`, quoted(sent.Name)))
		}
	}
}

// partShape stands where contentShape does, and like it leaves the member in evidence.json without a value.
var partShape = shape[content]{
	schema: func() *schema { return &schema{Type: types{"string"}, MinLength: 1} },
	read: func(p *parser, into *content) {
		if !p.isText("the name of a part") {
			return
		}
		named := p.uses.current
		if named == nil {
			p.addError(fmt.Sprintf("names the part %s, which is missing; the parts sent beside the JSON are: %s", quoted(p.text), p.source.partNames()))
			return
		}
		if named.hashed == nil {
			named.hashed = new(newContent(named.Content, ""))
		}
		if named.lastDocument != p.document {
			named.lastDocument, p.documentParts = p.document, append(p.documentParts, named)
		}
		*into = *named.hashed
	},
}

func (s *source) partNames() string {
	if len(s.parts) == 0 {
		return "none"
	}
	const most = 5
	var names []string
	for _, sent := range s.parts[:min(most, len(s.parts))] {
		names = append(names, quoted(sent.Name))
	}
	if len(s.parts) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}
