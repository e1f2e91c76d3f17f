package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
)

// listedEntry keeps the ledger's values as the API prints them.
type listedEntry struct {
	Number   int64  `json:"number"`
	ID       string `json:"id"`
	SHA256   string `json:"sha256"`
	SignedAt string `json:"signed_at"`
	Chain    string `json:"chain"`
}

// checkLedger shows that a client's evidence is numbered from 1 with no gap or repeat, that its chain recomputes,
// and that each answer gave the number and the chain that stayed.
func (s *storm) checkLedger(a account) {
	entries := listAll[listedEntry](s, a)
	require.NotEmpty(s.t, entries, a.name)
	slices.SortFunc(entries, func(a, b listedEntry) int { return cmp.Compare(a.Number, b.Number) })
	previous, byID := strings.Repeat("0", 64), map[string]listedEntry{}
	for i, e := range entries {
		require.EqualValues(s.t, i+1, e.Number, "client %s, evidence %s", a.name, e.ID)
		previous = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %d %s %s %s", previous, e.Number, e.ID, e.SHA256, e.SignedAt)))
		require.Equal(s.t, previous, e.Chain, "client %s, entry %d", a.name, e.Number)
		byID[e.ID] = e
	}
	for _, c := range s.calls[a] {
		for _, result := range c.answer.Results {
			require.Equal(s.t, byID[result.ID].Number, result.Number, c.key)
			require.Equal(s.t, byID[result.ID].Chain, result.Chain, c.key)
		}
	}
}
