// Package ledger proves that nothing is missing from a client's evidence: each entry's chain vouches for all before it.
package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"
)

// Chain sums up a ledger as far as one entry. The zero Chain stands before the first.
type Chain [sha256.Size]byte

// Next returns the chain of the entry that follows: the digest of "PREVIOUS NUMBER ID SHA256 SIGNED_AT", each as the
// API prints it. Users hold chains and recompute them, so this may never change.
func (c Chain) Next(number int64, id string, pdfDigest []byte, signedAt time.Time) Chain {
	line := hex.AppendEncode(make([]byte, 0, 256), c[:])
	line = strconv.AppendInt(append(line, ' '), number, 10)
	line = append(append(line, ' '), id...)
	line = hex.AppendEncode(append(line, ' '), pdfDigest)
	return sha256.Sum256(signedAt.UTC().AppendFormat(append(line, ' '), time.RFC3339Nano))
}

func (c Chain) String() string { return hex.EncodeToString(c[:]) }
