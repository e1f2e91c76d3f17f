package evidence

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"
)

// Fingerprint returns the digest of what a JSON text means: the order of members, white space, escapes and a
// byte-order mark do not count, and numbers count as written. It equals the Fingerprint of the Document or Batch
// parsed from the same source, but that need not be a valid one. A part counts as a "content" in padded standard base64.
//
// It fails with a *SyntaxError, or with an *InvalidError when the source is too large or too deep to be a request,
// or has a part that is repeated or unused.
func Fingerprint(body []byte) (Digest, error) {
	in, err := openSource(body)
	if err != nil {
		return Digest{}, err
	}
	p := newParser(in, MaxDepth+batchDepth)
	defer p.release()
	p.next()
	p.skip()
	if err := p.finish(); err != nil {
		return Digest{}, err
	}
	return p.canonical.digest(), nil
}

// canonicalizer rewrites a stream of tokens into a form that is the same for all spellings of one JSON value, and
// different for any other. Fingerprints are stored, so this form may never change.
//
// A scalar is its tag, its length and its bytes. An object's members are sorted. Whatever grows past foldSize
// gives way to its digest, which keeps the time linear and the memory small.
type canonicalizer struct {
	form    []byte
	last    int // where the latest complete value starts in form
	open    []container
	members []span // of all open objects
	scratch []byte
}

type container struct {
	start   int // in form
	members int // how many entries of canonicalizer.members belong to outer objects; -1 for an array
}

// span is the place of a member, name and value, in the form.
type span struct{ start, end uint32 }

const (
	foldSize  = 1024
	tagFolded = '#'
	tagBroken = '!' // a string that is not Unicode, which must not equal one that holds U+FFFD
)

func (c *canonicalizer) reset() {
	c.form, c.open, c.members = c.form[:0], c.open[:0], c.members[:0]
}

// digest returns the fingerprint of the latest complete value.
func (c *canonicalizer) digest() Digest { return sha256.Sum256(c.form[c.last:]) }

// memberCount returns how many members the open object has so far.
func (c *canonicalizer) memberCount() int { return len(c.members) - c.open[len(c.open)-1].members }

func (c *canonicalizer) name(tag byte, text []byte) {
	c.members = append(grown(c.members, 1), span{start: uint32(len(c.form))})
	c.write(tag, text)
}

func (c *canonicalizer) scalar(tag byte, text []byte) {
	c.startValue()
	if len(text) > foldSize {
		sum := sha256.Sum256(text)
		c.form = append(c.form, tagFolded)
		text = sum[:]
	}
	c.write(tag, text)
}

// rename replaces the name that was just written.
func (c *canonicalizer) rename(name string) {
	c.form = c.form[:c.members[len(c.members)-1].start]
	c.write('"', []byte(name))
}

// base64 writes what scalar would for the content as a text in base64, whose digest is sum.
func (c *canonicalizer) base64(content []byte, sum Digest) {
	if base64.StdEncoding.EncodedLen(len(content)) <= foldSize {
		c.scalar('"', base64.StdEncoding.AppendEncode(nil, content))
		return
	}
	c.startValue()
	c.form = append(c.form, tagFolded)
	c.write('"', sum[:])
}

func (c *canonicalizer) write(tag byte, text []byte) {
	form := append(grown(c.form, len(text)+8), tag)
	c.form = append(binary.AppendUvarint(form, uint64(len(text))), text...)
}

func (c *canonicalizer) begin(bracket byte) {
	c.startValue()
	opened := container{start: len(c.form), members: -1}
	if bracket == '{' {
		opened.members = len(c.members)
	}
	c.open = append(c.open, opened)
	c.form = append(c.form, bracket)
}

// startValue folds the items that an array holds so far, once they are long enough.
func (c *canonicalizer) startValue() {
	if n := len(c.open); n > 0 && c.open[n-1].members < 0 {
		if items := c.open[n-1].start + 1; len(c.form)-items > foldSize {
			c.fold(items, sha256.Sum256(c.form[items:]))
		}
	}
	c.last = len(c.form)
}

func (c *canonicalizer) fold(from int, sum Digest) {
	c.form = append(append(c.form[:from], tagFolded, tagFolded), sum[:]...)
}

// end closes an array or an object. It appends to repeated the names that the object holds more than once.
func (c *canonicalizer) end(bracket byte, repeated []string) []string {
	closed := c.open[len(c.open)-1]
	c.open = c.open[:len(c.open)-1]
	if bracket == '}' {
		members := c.members[closed.members:]
		c.members = c.members[:closed.members]
		c.sort(members)
		repeated = c.appendRepeated(repeated, members)
		c.rewrite(closed.start+1, members)
	}
	c.form = append(c.form, bracket)
	c.last = closed.start
	return repeated
}

func (c *canonicalizer) sort(members []span) {
	end := uint32(len(c.form))
	for i := len(members) - 1; i >= 0; i-- {
		members[i].end, end = end, members[i].start
	}
	form := c.form
	slices.SortFunc(members, func(a, b span) int {
		// The byte after the tag is the name's length, which mostly decides.
		if order := cmp.Compare(form[a.start+1], form[b.start+1]); order != 0 {
			return order
		}
		return bytes.Compare(form[a.start:a.end], form[b.start:b.end])
	})
}

func (c *canonicalizer) appendRepeated(repeated []string, sorted []span) []string {
	for i := 1; i < len(sorted) && len(repeated) < MaxErrors; i++ {
		if c.form[sorted[i].start+1] != c.form[sorted[i-1].start+1] { // their lengths differ
			continue
		}
		name := c.nameAt(sorted[i])
		if bytes.Equal(name, c.nameAt(sorted[i-1])) && (len(repeated) == 0 || repeated[len(repeated)-1] != string(name)) {
			repeated = append(repeated, string(name))
		}
	}
	return repeated
}

func (c *canonicalizer) nameAt(member span) []byte {
	length, n := binary.Uvarint(c.form[member.start+1:])
	return c.form[int(member.start)+1+n:][:length]
}

// rewrite puts an object's members, which begin at from, into the given order.
func (c *canonicalizer) rewrite(from int, members []span) {
	if len(c.form)-from > foldSize {
		hash := sha256.New()
		for _, member := range members {
			hash.Write(c.form[member.start:member.end])
		}
		c.fold(from, Digest(hash.Sum(c.scratch[:0])))
		return
	}
	c.scratch = c.scratch[:0]
	for _, member := range members {
		c.scratch = append(c.scratch, c.form[member.start:member.end]...)
	}
	copy(c.form[from:], c.scratch)
}

// grown returns s with room for n more. It doubles, where append's smaller steps would leave several times a long
// slice's size as garbage.
func grown[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(make([]T, 0, max(2*cap(s), len(s)+n, 4)), s...)
}
