package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vidimus/ledger"
	"vidimus/signing/verify"
)

// Named is a verified export, under the name that its findings call it by.
type Named struct {
	Name string
	*Report
}

// Joined says whether several exports are of one ledger, and leave none of it out between them.
type Joined struct {
	Exports  []string  `json:"exports"`
	Valid    bool      `json:"valid"` // they join, and each is valid
	Problems []Finding `json:"problems"`

	// Those of the first export's client, taken together.
	Client string `json:"client,omitzero"`
	First  int64  `json:"first"`
	Last   int64  `json:"last"`

	whole ledger.Statement
}

// Join takes exports in any order. They may overlap where they agree.
func Join(exports []Named) *Joined {
	j := &Joined{Valid: true, Problems: []Finding{}}
	var own []Named
	for _, e := range exports {
		j.Exports, j.Valid = append(j.Exports, e.Name), j.Valid && e.Valid
		switch {
		case e.stated == nil:
		case len(own) > 0 && e.stated.Client != j.Client:
			j.note(codeOtherClient, 0, 0, "%s is of the client %q, but %s is of %q", e.Name, e.stated.Client, own[0].Name, j.Client)
		default:
			own, j.Client = append(own, e), e.stated.Client
		}
	}
	if len(own) > 0 {
		j.checkNumbers(own)
		j.checkGrowth(own)
	}
	j.Valid = j.Valid && len(j.Problems) == 0
	return j
}

func (j *Joined) note(code string, first, last int64, format string, args ...any) {
	j.Problems = append(j.Problems, Finding{code, fmt.Sprintf(format, args...), first, last})
}

// checkNumbers compares each export with the one that reaches furthest among those that begin no later.
func (j *Joined) checkNumbers(exports []Named) {
	slices.SortStableFunc(exports, func(a, b Named) int { return cmp.Compare(a.stated.First, b.stated.First) })
	furthest := exports[0]
	for _, next := range exports[1:] {
		if end, before := furthest.stated.Last, next.stated.First-1; end < before {
			j.note(codeGap, end+1, before, "in no export: there is a gap between %s and %s", furthest.Name, next.Name)
		} else if number, differ := firstDifference(furthest.Report, next.Report); differ {
			j.note(codeFork, number, number, "%s and %s give it different chains, so the ledger has forked here or before, as after a restored backup",
				furthest.Name, next.Name)
		}
		if next.stated.Last > furthest.stated.Last {
			furthest = next
		}
	}
	j.First, j.Last = exports[0].stated.First, furthest.stated.Last
}

// checkGrowth finds a ledger that was set back, and has not yet used the lost numbers again.
func (j *Joined) checkGrowth(exports []Named) {
	slices.SortStableFunc(exports, func(a, b Named) int {
		return cmp.Or(a.stated.Until.Compare(b.stated.Until), cmp.Compare(b.stated.Last, a.stated.Last))
	})
	longest := exports[0]
	j.whole = *longest.stated
	for _, next := range exports[1:] {
		if next.stated.Last < longest.stated.Last {
			j.note(codeFork, next.stated.Last+1, longest.stated.Last,
				"known to %s, but not to %s, whose period ends no earlier, so the ledger was set back, as by a restored backup", longest.Name, next.Name)
		} else {
			longest = next
		}
		if j.whole.Until = next.stated.Until; next.stated.Since.Before(j.whole.Since) {
			j.whole.Since = next.stated.Since
		}
	}
}

// firstDifference finds the first entry whose chain both know, and differ on. The export b begins within a, or right after it.
func firstDifference(a, b *Report) (number int64, differ bool) {
	differAt := func(number int64) bool {
		ours, known := a.chainAt(number)
		theirs, alsoKnown := b.chainAt(number)
		return known && alsoKnown && ours != theirs
	}
	first, last := b.stated.First-1, min(a.stated.Last, b.stated.Last)
	for i := range min(last-first, int64(len(b.chains))) + 1 {
		if differAt(first + i) {
			return first + i, true
		}
	}
	return last, differAt(last)
}

func (r *Report) chainAt(number int64) (chain ledger.Chain, known bool) {
	switch place := number - r.stated.First; {
	case place == -1:
		return r.stated.Before, true
	case number == r.stated.Last:
		return r.stated.After, true
	case place < int64(len(r.chains)):
		return r.chains[place], true
	}
	return chain, false
}

// Words gives the verdict in plain words.
func (j *Joined) Words() string {
	var b strings.Builder
	b.WriteString(verify.Heading(fmt.Sprintf("The %d exports together", len(j.Exports)), map[bool]string{true: "VALID", false: "NOT VALID"}[j.Valid]))
	for _, problem := range j.Problems {
		b.WriteString(problem.words())
	}
	entries := "no entry"
	if j.First <= j.Last {
		entries = ledger.RangeText(j.First, j.Last)
	}
	if j.Valid {
		b.WriteString(verify.Line("Joined", fmt.Sprintf("%s of %q, %s, with no gap or fork", entries, j.Client, j.whole.PeriodText())))
	} else if len(j.Problems) == 0 {
		b.WriteString(verify.Line("Problem", "not every one of them is valid"))
	}
	return b.String()
}
