package worker

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/ledger"
)

func TestAStatementTravelsWhole(t *testing.T) {
	statement := &ledger.Statement{
		Client: "Café", Until: time.Date(2027, 1, 4, 9, 30, 0, 1000, time.UTC), First: 3, Last: 4, Entries: 2, Erased: 1,
		Before: ledger.Chain{1}, After: ledger.Chain{2}, LedgerSHA256: ledger.Digest{3},
	}
	order, err := encodeOrder(Job{Statement: statement})
	require.NoError(t, err)
	job, err := decodeOrder(bytes.Join(order, nil))
	require.NoError(t, err)
	assert.Equal(t, statement, job.Statement)
}
