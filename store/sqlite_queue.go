package store

import (
	"slices"
	"sort"
)

const (
	// A group takes no more of one client, since whoever comes next waits for all of it.
	clientGroupBytes = 1 << 20
	// The pages of a group must fit in the writer's cache, or they are written twice.
	maxGroupBytes = 4 << 20
	// The rows and indexes of any change are about as much work as this many bytes.
	changeBytes = 8 << 10
)

// writeQueue orders the changes that wait for the writer by start-time fair queueing, so that every flow gets the
// same bytes written. A flow with nothing waiting goes to the front.
type writeQueue struct {
	waiting []*change // by start
	served  int64     // the start of the last change taken
	ends    map[flow]int64
}

func (q *writeQueue) add(c *change) {
	if q.ends == nil {
		q.ends = map[flow]int64{}
	}
	c.start = max(q.served, q.ends[c.flow])
	q.ends[c.flow] = c.start + c.weight()
	place := sort.Search(len(q.waiting), func(n int) bool { return q.waiting[n].start > c.start })
	q.waiting = slices.Insert(q.waiting, place, c)
}

// next takes the changes of one transaction. A batch that is its client's whole share goes alone.
func (q *writeQueue) next() []*change {
	taken, total, count := map[string]int64{}, int64(0), 0
	for _, c := range q.waiting {
		if c.bytes >= clientGroupBytes || taken[c.clientID] >= clientGroupBytes || total >= maxGroupBytes {
			break
		}
		taken[c.clientID] += c.weight()
		total += c.weight()
		count++
	}
	count = max(count, 1)
	group := slices.Clone(q.waiting[:count])
	q.served, q.waiting = group[count-1].start, slices.Delete(q.waiting, 0, count)
	if len(q.waiting) == 0 {
		clear(q.ends)
	}
	return group
}

func (c *change) weight() int64 { return c.bytes + changeBytes }
