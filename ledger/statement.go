package ledger

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"time"
)

// Statement is the service's own word on the entries that a client's ledger gained in a period.
// Sealed files hold it as this JSON, so no member may change its name or meaning.
type Statement struct {
	Client string    `json:"client"`
	Since  time.Time `json:"since,omitzero"` // zero for the ledger's beginning
	Until  time.Time `json:"until"`          // the first moment after the period
	First  int64     `json:"first"`
	Last   int64     `json:"last"` // one less than First if there is no entry
	Before Chain     `json:"chain_before"`
	After  Chain     `json:"chain_after"`

	Entries      int64  `json:"entries"`
	Erased       int64  `json:"erased"`
	LedgerSHA256 Digest `json:"ledger_sha256"`

	// Erasures are the first few, by number. The digest catches any change; these name the entry, since no chain covers an erasure.
	Erasures map[int64]Erasure `json:"erasures,omitempty"`
}

// maxStatedErasures keeps a statement within the 32,767 bytes that PDF/A allows a string, even as UTF-16.
const maxStatedErasures = 250

// AddErasure takes the erased entries in the order of their numbers.
func (s *Statement) AddErasure(number int64, erasure Erasure) {
	if s.Erasures == nil {
		s.Erasures = map[int64]Erasure{}
	}
	if s.Erased++; s.Erased <= maxStatedErasures {
		s.Erasures[number] = erasure
	}
}

// ErasuresStatedUpTo returns the last entry of which Erasures says whether it is erased.
func (s *Statement) ErasuresStatedUpTo() (number int64) {
	if int64(len(s.Erasures)) == s.Erased {
		return s.Last
	}
	for erased := range s.Erasures {
		number = max(number, erased)
	}
	return number
}

// JSON is what ParseStatement reads. It is empty for a statement that JSON cannot hold.
func (s *Statement) JSON() string {
	text, err := json.Marshal(s, json.Deterministic(true))
	if err != nil {
		return ""
	}
	return string(text)
}

// ParseStatement refuses a statement that contradicts itself.
func ParseStatement(text string) (*Statement, error) {
	var s Statement
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return nil, err
	}
	if s.Client == "" || s.First < 1 || s.Last < s.First-1 || s.Entries != s.Last-s.First+1 ||
		s.Erased < 0 || s.Erased > s.Entries || s.Until.Before(s.Since) {
		return nil, errors.New("its numbers or times contradict each other")
	}
	return &s, nil
}

// PeriodText gives the period in words.
func (s *Statement) PeriodText() string {
	since := "the ledger's beginning"
	if !s.Since.IsZero() {
		since = TimeText(s.Since)
	}
	return "from " + since + " until " + TimeText(s.Until)
}

// EntriesText gives the numbers and the counts in words.
func (s *Statement) EntriesText() string {
	switch {
	case s.Entries > 0:
		return fmt.Sprintf("%s: %d in all, %d erased", RangeText(s.First, s.Last), s.Entries, s.Erased)
	case s.Last > 0:
		return fmt.Sprintf("no entry; the last before the period is entry %d", s.Last)
	}
	return "no entry, and none before the period"
}

// RangeText names the entries from first to last.
func RangeText(first, last int64) string {
	if first == last {
		return fmt.Sprintf("entry %d", first)
	}
	return fmt.Sprintf("entries %d to %d", first, last)
}

// TimeText spells a time as exactly as the ledger keeps it.
func TimeText(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05.999999 UTC") }
