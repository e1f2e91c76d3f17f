package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"
)

// The files of an export, beside a PDF for each entry.
const (
	LedgerFile    = "ledger.jsonl"
	StatementFile = "statement.pdf"
)

// MaxExportEntries is the most that one export holds.
const MaxExportEntries = 250_000

// Entry is a line of an export's ledger.
type Entry struct {
	Number    int64     `json:"number"`
	ID        string    `json:"id"`
	SHA256    Digest    `json:"sha256"`
	SignedAt  time.Time `json:"signed_at"`
	Chain     Chain     `json:"chain"`
	Reference string    `json:"reference,omitzero"`
	Erasure   Erasure   `json:"erased_at,omitzero"`
	// PDFIncluded marks an entry that was erased after its PDF had been sent.
	PDFIncluded bool `json:"pdf_included,omitzero"`
}

// ChainAfter computes the chain that the entry must have.
func (e *Entry) ChainAfter(previous Chain) Chain {
	return previous.Next(e.Number, e.ID, e.SHA256[:], e.SignedAt)
}

// FileName names the entry's PDF in an export.
func (e *Entry) FileName() string { return e.ID + ".pdf" }

// Erasure is written as its time, or as null where that was not recorded.
type Erasure struct {
	Erased bool
	At     time.Time
}

func (e Erasure) MarshalJSON() ([]byte, error) {
	if e.At.IsZero() {
		return []byte("null"), nil
	}
	return e.At.UTC().MarshalJSON()
}

func (e *Erasure) UnmarshalJSON(text []byte) error {
	e.Erased = true
	return e.At.UnmarshalJSON(text) // which takes null
}

// Digest is a SHA-256, written in hexadecimal.
type Digest [sha256.Size]byte

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return errors.New("a SHA-256 has 64 digits")
	}
	_, err := hex.Decode(d[:], text)
	return err
}

func (c Chain) MarshalText() ([]byte, error) { return Digest(c).MarshalText() }

func (c *Chain) UnmarshalText(text []byte) error { return (*Digest)(c).UnmarshalText(text) }
