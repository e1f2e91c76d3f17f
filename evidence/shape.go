package evidence

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
)

// A shape is one kind of JSON value: how to read it, and how to describe it. Keeping the two together means that
// the schema cannot drift from the parser.
type shape[T any] struct {
	// read starts at the value's first token, ends at its last, and copies the value into evidence.json.
	read     func(p *parser, into *T)
	schema   func() *schema
	withheld bool
}

// member is one member of the object that is read into a T.
type member[T any] struct {
	shape[T]
	name     string
	required bool
}

// optional describes a member that may be absent or null. It is read into the field that at points to.
func optional[T, V any](name string, s shape[V], at func(*T) *V, about string) member[T] {
	return member[T]{name: name, shape: shape[T]{
		withheld: s.withheld,
		read:     func(p *parser, into *T) { s.read(p, at(into)) },
		schema: func() *schema {
			described := s.schema()
			described.Description = about
			return described
		},
	}}
}

func required[T, V any](name string, s shape[V], at func(*T) *V, about string) member[T] {
	m := optional(name, s, at, about)
	m.required = true
	return m
}

// object describes a JSON object with a fixed set of members.
type object[T any] struct {
	noun    string // with its article, for messages
	members []member[T]
	// check, if set, judges the members together once each has been found right.
	check func(p *parser, value *T, members givenMembers)
}

func (o *object[T]) shape() shape[T] { return shape[T]{read: o.read, schema: o.schema} }

// memberSet holds members of one object by their index.
type memberSet uint64

func (s memberSet) has(i int) bool { return s&(1<<i) != 0 }
func (s *memberSet) add(i int)     { *s |= 1 << i }

// given is a member that an object was sent with.
type given struct {
	name, spelling string
	null           bool
	start, end     int // its place in evidence.json, the comma before it included
}

type givenMembers []given

func (members givenMembers) find(name string) (given, bool) {
	for _, m := range members {
		if m.name == name {
			return m, true
		}
	}
	return given{name: name, spelling: name}, false
}

func (members givenMembers) has(name string) bool {
	m, found := members.find(name)
	return found && !m.null
}

// addErrorIn notes something wrong with a member of the object that has just ended.
func (p *parser) addErrorIn(members givenMembers, name, detail string) {
	p.addErrorAt(p.pointerIn(members, name), detail)
}

func (p *parser) pointerIn(members givenMembers, name string) jsontext.Pointer {
	m, _ := members.find(name)
	return p.pointer().AppendToken(m.spelling)
}

func (o *object[T]) read(p *parser, into *T) {
	if p.kind != '{' {
		p.mismatch(o.noun + ", which is an object with " + o.names())
		return
	}
	outer, before := len(p.given), len(p.errs)
	p.json = append(p.json, '{')
	var seen, filled memberSet
	for p.nextName() {
		i, spelling := o.lookUp(p.text)
		if i < 0 || seen.has(i) {
			o.refuseMember(p, i, p.given[outer:])
			continue
		}
		seen.add(i)
		if p.next() != 'n' {
			filled.add(i)
		}
		o.members[i].readValue(p, into, spelling)
	}
	members := givenMembers(p.given[outer:])
	for i := range o.members {
		if m := &o.members[i]; m.required && !filled.has(i) {
			p.addErrorIn(members, m.name, fmt.Sprintf("is missing; %s needs %q", o.noun, m.name))
		}
	}
	if o.check != nil && !p.stopped && len(p.errs) == before {
		o.check(p, into, members)
	}
	p.json = append(p.json, '}')
	p.given = p.given[:outer]
}

// refuseMember passes over a member that is unknown, or that repeats the ith.
func (o *object[T]) refuseMember(p *parser, i int, earlier givenMembers) {
	if i >= 0 {
		first, _ := earlier.find(o.members[i].name)
		p.addError(fmt.Sprintf("repeats the member %s; send it once", quoted(first.spelling)))
	} else if p.isUnicode() {
		p.addError(fmt.Sprintf(`%s is not a member of %s, which has %s; facts that fit nowhere else go under "data"`,
			quoted(p.text), o.noun, o.names()))
	}
	p.next()
	p.skip()
}

func (m *member[T]) readValue(p *parser, into *T, spelling string) {
	start, null := len(p.json), p.kind == 'n'
	p.separate()
	p.json = append(append(append(p.json, '"'), m.name...), '"', ':')
	if null {
		p.echo()
	} else {
		m.read(p, into)
	}
	if m.withheld {
		p.json = p.json[:start]
	}
	p.given = append(p.given, given{name: m.name, spelling: spelling, null: null, start: start, end: len(p.json)})
}

// lookUp returns the index of the member that a name stands for, or -1, and the name as it was spelled.
func (o *object[T]) lookUp(name []byte) (int, string) {
	for i := range o.members {
		if m := &o.members[i]; m.name == string(name) {
			return i, m.name
		}
	}
	if len(name) > maxQuotedBytes {
		return -1, ""
	}
	spelling := string(name)
	return slices.IndexFunc(o.members, func(m member[T]) bool { return sameWords(spelling, m.name) }), spelling
}

// sameWords reports whether spelling is the lower-case name in any case, its words joined by _, - or nothing.
func sameWords(spelling, name string) bool {
	for i := range len(name) {
		switch {
		case spelling == "":
			return false
		case name[i] == '_':
			if spelling[0] == '_' || spelling[0] == '-' {
				spelling = spelling[1:]
			}
		case spelling[0] == name[i], name[i] >= 'a' && spelling[0] == name[i]-'a'+'A':
			spelling = spelling[1:]
		default:
			return false
		}
	}
	return spelling == ""
}

func (o *object[T]) names() string {
	names := make([]string, len(o.members))
	for i, m := range o.members {
		names[i] = m.name
	}
	return strings.Join(names, ", ")
}
