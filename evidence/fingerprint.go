package evidence

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// Fingerprint returns the digest of what a JSON text means: the order of members, white space, escapes and a
// byte-order mark do not count, and numbers count as written. It equals the Fingerprint of the Document or Batch
// parsed from the same body, but the body need not be a valid one.
//
// It fails with a *SyntaxError, or with an *InvalidError when the body is too large or too deep to be a request.
func Fingerprint(body []byte) (Digest, error) {
	p := newParser(body, MaxDepth+batchDepth)
	defer p.release()
	p.next()
	p.skip()
	if err := p.finish(); err != nil {
		return Digest{}, err
	}
	return p.meaning.digest(), nil
}

// meaning rewrites a stream of tokens into a form that is the same for all spellings of one JSON value, and
// different for any other. Fingerprints are stored, so this form may never change.
//
// A scalar is its tag, its length and its bytes. An object's members are sorted. Whatever grows past foldSize
// gives way to its digest, which keeps the time linear and the memory small.
type meaning struct {
	form    []byte
	last    int // where the latest complete value starts in form
	open    []container
	members []span // of all open objects
	scratch []byte
}

type container struct {
	start   int // in form
	members int // how many entries of meaning.members belong to outer objects; -1 for an array
}

// span is the place of a member, name and value, in the form.
type span struct{ start, end uint32 }

const (
	foldSize  = 1024
	tagFolded = '#'
	tagBroken = '!' // a string that is not Unicode, which must not equal one that holds U+FFFD
)

func (m *meaning) reset() {
	m.form, m.open, m.members = m.form[:0], m.open[:0], m.members[:0]
}

// digest returns the fingerprint of the latest complete value.
func (m *meaning) digest() Digest { return sha256.Sum256(m.form[m.last:]) }

// memberCount returns how many members the open object has so far.
func (m *meaning) memberCount() int { return len(m.members) - m.open[len(m.open)-1].members }

func (m *meaning) name(tag byte, text []byte) {
	m.members = append(grown(m.members, 1), span{start: uint32(len(m.form))})
	m.write(tag, text)
}

func (m *meaning) scalar(tag byte, text []byte) {
	m.startValue()
	if len(text) > foldSize {
		sum := sha256.Sum256(text)
		m.form = append(m.form, tagFolded)
		text = sum[:]
	}
	m.write(tag, text)
}

func (m *meaning) write(tag byte, text []byte) {
	form := append(grown(m.form, len(text)+8), tag)
	m.form = append(binary.AppendUvarint(form, uint64(len(text))), text...)
}

func (m *meaning) begin(bracket byte) {
	m.startValue()
	opened := container{start: len(m.form), members: -1}
	if bracket == '{' {
		opened.members = len(m.members)
	}
	m.open = append(m.open, opened)
	m.form = append(m.form, bracket)
}

// startValue folds the items that an array holds so far, once they are long enough.
func (m *meaning) startValue() {
	if n := len(m.open); n > 0 && m.open[n-1].members < 0 {
		if items := m.open[n-1].start + 1; len(m.form)-items > foldSize {
			m.fold(items, sha256.Sum256(m.form[items:]))
		}
	}
	m.last = len(m.form)
}

func (m *meaning) fold(from int, sum Digest) {
	m.form = append(append(m.form[:from], tagFolded, tagFolded), sum[:]...)
}

// end closes an array or an object. It appends to repeated the names that the object holds more than once.
func (m *meaning) end(bracket byte, repeated []string) []string {
	closed := m.open[len(m.open)-1]
	m.open = m.open[:len(m.open)-1]
	if bracket == '}' {
		members := m.members[closed.members:]
		m.members = m.members[:closed.members]
		m.sort(members)
		repeated = m.appendRepeated(repeated, members)
		m.rewrite(closed.start+1, members)
	}
	m.form = append(m.form, bracket)
	m.last = closed.start
	return repeated
}

func (m *meaning) sort(members []span) {
	end := uint32(len(m.form))
	for i := len(members) - 1; i >= 0; i-- {
		members[i].end, end = end, members[i].start
	}
	form := m.form
	slices.SortFunc(members, func(a, b span) int {
		// The byte after the tag is the name's length, which mostly decides.
		if order := cmp.Compare(form[a.start+1], form[b.start+1]); order != 0 {
			return order
		}
		return bytes.Compare(form[a.start:a.end], form[b.start:b.end])
	})
}

func (m *meaning) appendRepeated(repeated []string, sorted []span) []string {
	for i := 1; i < len(sorted) && len(repeated) < MaxFaults; i++ {
		if m.form[sorted[i].start+1] != m.form[sorted[i-1].start+1] { // their lengths differ
			continue
		}
		name := m.nameAt(sorted[i])
		if bytes.Equal(name, m.nameAt(sorted[i-1])) && (len(repeated) == 0 || repeated[len(repeated)-1] != string(name)) {
			repeated = append(repeated, string(name))
		}
	}
	return repeated
}

func (m *meaning) nameAt(member span) []byte {
	length, n := binary.Uvarint(m.form[member.start+1:])
	return m.form[int(member.start)+1+n:][:length]
}

// rewrite puts an object's members, which begin at from, into the given order.
func (m *meaning) rewrite(from int, members []span) {
	if len(m.form)-from > foldSize {
		hash := sha256.New()
		for _, member := range members {
			hash.Write(m.form[member.start:member.end])
		}
		m.fold(from, Digest(hash.Sum(m.scratch[:0])))
		return
	}
	m.scratch = m.scratch[:0]
	for _, member := range members {
		m.scratch = append(m.scratch, m.form[member.start:member.end]...)
	}
	copy(m.form[from:], m.scratch)
}

// grown returns s with room for n more. It doubles, where append's smaller steps would leave several times a long
// slice's size as garbage.
func grown[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(make([]T, 0, max(2*cap(s), len(s)+n, 4)), s...)
}
