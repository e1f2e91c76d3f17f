package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func (q *writeQueue) addMany(clientID string, count int, bytes int64) {
	for range count {
		q.add(&change{clientWrite: clientWrite{flow: flow{committing, clientID}, bytes: bytes}})
	}
}

func clientsOf(group []*change) (ids []string) {
	for _, c := range group {
		ids = append(ids, c.clientID)
	}
	return ids
}

func TestANewcomerIsWrittenNextAndNotWithALargeChange(t *testing.T) {
	var q writeQueue
	q.addMany("flood", 100, 5<<20)
	assert.Equal(t, []string{"flood"}, clientsOf(q.next()))
	q.addMany("quiet", 2, 80<<10)
	assert.Equal(t, []string{"quiet", "quiet"}, clientsOf(q.next()))
	assert.Equal(t, []string{"flood"}, clientsOf(q.next()))
}

func TestClientsGetTheSameBytesWritten(t *testing.T) {
	var q writeQueue
	q.addMany("large", 100, 1<<20)
	q.addMany("small", 1000, 100<<10)
	written := map[string]int64{}
	for range 100 {
		for _, c := range q.next() {
			written[c.clientID] += c.weight()
		}
	}
	assert.InEpsilon(t, written["large"], written["small"], 0.1)
}

func TestOneClientFillsOnlyItsShareOfAGroupAndManyFillItAll(t *testing.T) {
	var q writeQueue
	q.addMany("flood", 1000, 80<<10)
	assert.Len(t, q.next(), 12)
	for _, clientID := range []string{"a", "b", "c", "d", "e"} {
		q.addMany(clientID, 10, 80<<10)
	}
	assert.Len(t, q.next(), 47)
}
