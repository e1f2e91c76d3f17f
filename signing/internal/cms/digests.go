package cms

import (
	"crypto"
	"hash"
)

// Sum returns the digest of parts, one after the other.
func Sum(algorithm crypto.Hash, parts ...[]byte) []byte { return finish(algorithm.New(), parts) }

func finish(h hash.Hash, parts [][]byte) []byte {
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

// Digests hashes a file once for all its signatures, each of which covers what the one before it did, and more.
// The zero value is ready for one file.
type Digests struct{ heads []*head }

// head is a hash that has taken in the file's first bytes.
type head struct {
	algorithm crypto.Hash
	hash      hash.Cloner
	length    int
}

// Resume returns the Digests of a file whose first length bytes a SHA-256 has taken in already.
func Resume(sha256 hash.Cloner, length int) Digests {
	clone, _ := sha256.Clone() // the standard library's hashes always can
	return Digests{heads: []*head{{algorithm: crypto.SHA256, hash: clone, length: length}}}
}

// Sum returns the digest of start and then rest. Start must be the beginning of the file, and never change.
func (d *Digests) Sum(algorithm crypto.Hash, start []byte, rest ...[]byte) []byte {
	h := d.headFor(algorithm)
	if h.length > len(start) {
		h.hash.Reset()
		h.length = 0
	}
	h.hash.Write(start[h.length:])
	h.length = len(start)
	clone, _ := h.hash.Clone() // the standard library's hashes always can
	return finish(clone, rest)
}

func (d *Digests) headFor(algorithm crypto.Hash) *head {
	for _, h := range d.heads {
		if h.algorithm == algorithm {
			return h
		}
	}
	d.heads = append(d.heads, &head{algorithm: algorithm, hash: algorithm.New().(hash.Cloner)})
	return d.heads[len(d.heads)-1]
}
