package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (l *line) addMany(clientID string, count int, bytes int64) {
	for range count {
		l.add(&change{turn: turn{lane{committing, clientID}, bytes}})
	}
}

func clientsOf(group []*change) (ids []string) {
	for _, c := range group {
		ids = append(ids, c.clientID)
	}
	return ids
}

func TestANewcomerIsWrittenNextAndNotWithALargeChange(t *testing.T) {
	var l line
	l.addMany("flood", 100, 5<<20)
	assert.Equal(t, []string{"flood"}, clientsOf(l.next()))
	l.addMany("quiet", 2, 80<<10)
	assert.Equal(t, []string{"quiet", "quiet"}, clientsOf(l.next()))
	assert.Equal(t, []string{"flood"}, clientsOf(l.next()))
}

func TestClientsGetTheSameBytesWritten(t *testing.T) {
	var l line
	l.addMany("large", 100, 1<<20)
	l.addMany("small", 1000, 100<<10)
	written := map[string]int64{}
	for range 100 {
		for _, c := range l.next() {
			written[c.clientID] += c.weight()
		}
	}
	assert.InEpsilon(t, written["large"], written["small"], 0.1)
}

func TestASlowDiskGetsLargerGroupsButOneSlowCommitDoesNot(t *testing.T) {
	var l line
	l.addMany("shop", 1000, 80<<10)
	l.observe(time.Second)
	assert.Len(t, l.next(), 12)
	for range 100 {
		l.observe(20 * time.Millisecond)
	}
	assert.Len(t, l.next(), 30)
}

func TestManyClientsGetLargerGroupsAndALongerLogButOneDoesNot(t *testing.T) {
	var l line
	l.addMany("flood", 1000, 80<<10)
	assert.Len(t, l.next(), 12)
	assert.EqualValues(t, 8<<20, l.logBytes())

	for _, clientID := range []string{"a", "b", "c", "d", "e"} {
		l.addMany(clientID, 10, 80<<10)
	}
	assert.Len(t, l.next(), 47)
	assert.EqualValues(t, 32<<20, l.logBytes())

	for range 20 {
		l.next()
	}
	assert.EqualValues(t, 8<<20, l.logBytes(), "the crowd has gone")
}

func TestTheLogIsWrittenBackAtTheSizeThatTheLineAsksFor(t *testing.T) {
	f := newFixture(t, "")
	require.NoError(t, f.db.write(t.Context(), func(tx session) error {
		pages, err := queryValue[int64](t.Context(), tx, "PRAGMA wal_autocheckpoint")
		assert.EqualValues(t, 8<<20, pages*pageBytes)
		return err
	}))
}
