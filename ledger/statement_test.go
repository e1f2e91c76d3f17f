package ledger_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/ledger"
)

func TestAStatementListsItsFirstErasures(t *testing.T) {
	const first = 1e12
	at := time.Date(2027, 1, 20, 14, 2, 11, 123456000, time.UTC)
	s := &ledger.Statement{Client: strings.Repeat("é", 1000), Until: at, First: first, Last: first + 999, Entries: 1000}
	s.AddErasure(first, ledger.Erasure{Erased: true})
	assert.Equal(t, s.Last, s.ErasuresStatedUpTo())
	for number := s.First + 2; number <= s.Last; number += 2 {
		s.AddErasure(number, ledger.Erasure{Erased: true, At: at})
	}
	assert.EqualValues(t, 500, s.Erased)
	assert.Equal(t, s.First+498, s.ErasuresStatedUpTo())
	assert.Less(t, 2*len(s.JSON()), 32767)

	parsed, err := ledger.ParseStatement(s.JSON())
	require.NoError(t, err)
	assert.Equal(t, s, parsed)
	assert.Equal(t, s.JSON(), parsed.JSON())
}
