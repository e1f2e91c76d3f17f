package export

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
	"slices"

	"vidimus/evidence"
	"vidimus/ledger"
)

const (
	maxLineBytes = 2 * evidence.MaxRequestBytes // a reference may fill a request
	maxLines     = 2 * ledger.MaxExportEntries
)

var plainID = regexp.MustCompile(`^[0-9a-z]{1,64}$`)

// A line is an entry without its reference, which may be megabytes long.
type line struct {
	ledger.Entry
	referenceSum uint32
	altered      bool
}

// sumOf covers only as much of a reference as every seal records.
func sumOf(reference string) uint32 {
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%.1000s", reference))
}

// checkLedger reports whether there is a ledger to check the PDFs against. The statement's digest alone decides whether
// it is the right one; the rest is there to name what was changed.
func (c *check) checkLedger() bool {
	file := c.files.claim(ledger.LedgerFile)
	if file == nil {
		c.note(codeMissing, "%s is missing", ledger.LedgerFile)
		return false
	}
	digest, err := c.readLines(file)
	if err != nil {
		c.note(codeUnreadable, "%s cannot be read: %v", ledger.LedgerFile, err)
		return false
	}
	slices.SortStableFunc(c.lines, func(a, b line) int { return cmp.Compare(a.Number, b.Number) })
	if c.vouched = digest == c.stated.LedgerSHA256; !c.vouched {
		holds := "no entry"
		if len(c.lines) > 0 {
			holds = ledger.RangeText(c.lines[0].Number, c.lines[len(c.lines)-1].Number)
		}
		c.note(codeWrongLedger, "%s, with %s, is not the ledger that %s vouches for: it was changed, or the statement is another period's or another client's",
			ledger.LedgerFile, holds, ledger.StatementFile)
	}
	c.checkChain()
	c.checkErasures()
	return true
}

// keepChains keeps all that Join needs of the lines.
func (c *check) keepChains() {
	if c.vouched && int64(len(c.lines)) == c.stated.Entries {
		c.chains = make([]ledger.Chain, len(c.lines))
		for i := range c.lines {
			c.chains[i] = c.lines[i].Chain
		}
	}
}

func (c *check) readLines(f *file) (ledger.Digest, error) {
	content, err := c.files.open(f)
	if err != nil {
		return ledger.Digest{}, err
	}
	defer content.Close()
	digest := sha256.New()
	scanner := bufio.NewScanner(io.TeeReader(content, digest))
	scanner.Buffer(nil, maxLineBytes)
	c.lines = make([]line, 0, min(c.stated.Entries, ledger.MaxExportEntries))
	const maxMalformed = 100
	for place, malformed := 1, 0; scanner.Scan(); place++ {
		if place > maxLines || malformed > maxMalformed {
			return ledger.Digest{}, errors.New("it has too many lines that no export can have")
		}
		var l line
		if json.Unmarshal(scanner.Bytes(), &l.Entry) != nil || l.Number < 1 || !plainID.MatchString(l.ID) {
			c.note(codeAltered, "line %d of %s is no entry", place, ledger.LedgerFile)
			malformed++
			continue
		}
		if n := len(c.lines); n > 0 && l.Number < c.lines[n-1].Number {
			c.noteEntry(l.Number, codeOutOfOrder, "its line is out of order, after that of entry %d", c.lines[n-1].Number)
		}
		l.referenceSum, l.Reference = sumOf(l.Reference), ""
		c.lines = append(c.lines, l)
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return ledger.Digest{}, errors.New("it has a line that is longer than any entry")
	}
	return ledger.Digest(digest.Sum(nil)), scanner.Err()
}

// checkChain keeps one line for each number that the statement has. It goes on after a fault, so that each is named once.
func (c *check) checkChain() {
	s, kept := c.stated, c.lines[:0]
	// The chain of the entry last, as its line has it and as it was computed. They differ if either was altered.
	last, written, computed := s.First-1, s.Before, s.Before
	missingUpTo := func(number int64) {
		if last < number {
			c.Problems = append(c.Problems, Finding{codeMissing, "missing from " + ledger.LedgerFile, last + 1, number})
		}
	}
	for i, l := range c.lines {
		if l.Number < s.First || l.Number > s.Last {
			c.noteEntry(l.Number, codeAdded, "added to %s: the statement has no such number", ledger.LedgerFile)
			c.files.claim(l.FileName())
			continue
		}
		follows := l.Number-1 == last
		l.altered = follows && l.Chain != l.ChainAfter(written) && l.Chain != l.ChainAfter(computed)
		if l.Number == last || l.altered && i+1 < len(c.lines) && c.lines[i+1].Number == l.Number {
			c.noteEntry(l.Number, codeAdded, "a further line with this number was added, for %s", l.ID)
			continue
		}
		missingUpTo(l.Number - 1)
		if l.altered {
			c.noteEntry(l.Number, codeAltered, "its line, for %s, was altered: it does not match its chain", l.ID)
		}
		if computed = l.ChainAfter(written); !l.altered {
			computed = l.Chain
		}
		last, written, kept = l.Number, l.Chain, append(kept, l)
	}
	missingUpTo(s.Last)
	if last == s.Last && written != s.After && computed != s.After {
		c.note(codeAltered, "the chain does not end as the statement says: these entries are not the ones that it is about")
	}
	c.lines = kept
}

func (c *check) checkErasures() {
	statedUpTo := c.stated.ErasuresStatedUpTo()
	for i := range c.lines {
		l := &c.lines[i]
		if stated := c.stated.Erasures[l.Number]; l.Number <= statedUpTo && (stated.Erased != l.Erasure.Erased || !stated.At.Equal(l.Erasure.At)) {
			l.altered = true
			c.noteEntry(l.Number, codeAltered, "its line, for %s, was altered: it says %s, but the statement says %s",
				l.ID, erasureWords(l.Erasure), erasureWords(stated))
		} else if l.Erasure.Erased {
			present := c.files.claim(l.FileName()) != nil
			if present && !l.PDFIncluded {
				c.noteEntry(l.Number, codeAdded, "it is erased, but a file was added as %s", l.FileName())
			}
			c.Erased = append(c.Erased, Erased{l.Number, l.ID, l.Erasure, present && l.PDFIncluded})
		}
	}
	if c.Totals.Erased = len(c.Erased); int64(len(c.Erased)) > c.stated.Erased {
		c.note(codeAltered, "%s lists %d as erased, but the statement only %d", ledger.LedgerFile, len(c.Erased), c.stated.Erased)
	}
}
