package evidence

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var textShape = shape[string]{
	schema: func() *schema { return &schema{Type: types{"string"}} },
	read: func(p *parser, into *string) {
		if p.isText("text") {
			*into = p.keep()
			p.echo()
		}
	},
}

// parsedText describes text that stands for a T. The error of parse is the error's detail.
func parsedText[T any](described schema, parse func(text string, into *T) error) shape[T] {
	described.Type = types{"string"}
	want := "text"
	if len(described.Examples) > 0 {
		want = "text such as " + string(described.Examples[0])
	}
	return shape[T]{
		schema: func() *schema { return new(described) },
		read: func(p *parser, into *T) {
			if !p.isText(want) {
				return
			}
			p.echo()
			if err := parse(p.keep(), into); err != nil {
				p.addError(err.Error())
			}
		},
	}
}

var nameShape = parsedText(schema{MinLength: 1}, func(text string, into *string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("is blank; it must hold some text")
	}
	*into = text
	return nil
})

var brandShape = shape[string]{schema: nameShape.schema, read: func(p *parser, into *string) {
	nameShape.read(p, into)
	*into = strings.Clone(norm.NFC.String(strings.TrimSpace(*into))) // it outlives the document
}}

// oneOf describes a word from a fixed list, in any case, its parts joined as in a member's name or by a space.
func oneOf[T ~string](words ...T) shape[T] {
	names := make([]string, len(words))
	for i, word := range words {
		names[i] = string(word)
	}
	return parsedText(schema{Enum: literals(names...), Examples: literals(names[0])}, func(text string, into *T) error {
		spelling := strings.TrimSpace(text)
		for _, word := range words {
			if sameWords(strings.ReplaceAll(spelling, " ", "_"), strings.ToLower(string(word))) {
				*into = word
				return nil
			}
		}
		return fmt.Errorf("%s is none of %s", quoted(text), strings.Join(names, ", "))
	})
}

var booleanShape = shape[bool]{
	schema: func() *schema { return &schema{Type: types{"boolean"}} },
	read: func(p *parser, into *bool) {
		if p.kind != 't' && p.kind != 'f' {
			p.mismatch("true or false")
			return
		}
		*into = p.kind == 't'
		p.echo()
	},
}

var referenceShape = shape[string]{
	schema: func() *schema { return &schema{Type: types{"string", "number"}} },
	read: func(p *parser, into *string) {
		if p.kind == '0' || p.isText("text or a number") {
			*into = strings.Clone(p.keep()) // it outlives the document, and must not hold the other texts in memory
			p.echo()
		}
	},
}

var valueShape = shape[Value]{
	schema: func() *schema { return &schema{Type: types{"string", "number", "boolean", "null"}} },
	read: func(p *parser, into *Value) {
		switch p.kind {
		case 'n':
			*into = Value{}
		case 't':
			*into = Value{Boolean, "true"}
		case 'f':
			*into = Value{Boolean, "false"}
		case '0':
			*into = Value{Number, p.keep()}
		default:
			if !p.isText("text, a number, a boolean or null") {
				return
			}
			*into = Value{Text, p.keep()}
		}
		p.echo()
	},
}

// dataShape is any JSON. It is only checked for what would make it ambiguous, and copied as written.
var dataShape = shape[bool]{
	schema: func() *schema { return &schema{} },
	read: func(p *parser, present *bool) {
		*present = true
		p.copyData()
	},
}

func (p *parser) copyData() {
	switch p.kind {
	case '{':
		p.json = append(p.json, '{')
		for p.nextName() {
			p.isUnicode()
			p.separate()
			p.echo()
			p.json = append(p.json, ':')
			p.next()
			p.copyData()
		}
		p.json = append(p.json, '}')
		for _, name := range p.repeated {
			if !p.stopped {
				p.addErrorAt(p.pointer().AppendToken(name), fmt.Sprintf("repeats the member %s; send it once", quoted(name)))
			}
		}
	case '[':
		p.json = append(p.json, '[')
		for p.nextItem() {
			p.separate()
			p.copyData()
		}
		p.json = append(p.json, ']')
	default:
		p.isUnicode()
		p.echo()
	}
}
