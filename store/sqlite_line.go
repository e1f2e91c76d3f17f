package store

import (
	"slices"
	"sort"
	"time"
)

const (
	// A group takes no more of one client, since whoever comes next waits for all of it.
	groupBytes = 1 << 20
	// A slow disk needs larger groups: so many bytes take about half as long to write as each millisecond of its sync.
	groupBytesPerSyncMs = 128 << 10
	// The rows and indexes of any change are about as much work as this many bytes.
	changeBytes = 8 << 10
	// The pages of a group must fit in the writer's cache, or they are written twice.
	maxGroupBytes = 4 << 20
	// Every write waits for a checkpoint, so the log is kept short. But a longer one writes a busy page back less often.
	groupsPerLog = 8
)

// line orders the changes that wait for the writer, so that every client gets the same bytes written:
// start-time fair queueing. A client with nothing waiting goes to the front.
type line struct {
	waiting  []*change // by start
	served   int64     // the start of the last change taken
	ends     map[lane]int64
	quickest time.Duration // of the recent commits, which is about the time of a sync
	largest  int64         // of the recent groups, in bytes
}

func (l *line) add(c *change) {
	if l.ends == nil {
		l.ends = map[lane]int64{}
	}
	c.start = max(l.served, l.ends[c.lane])
	l.ends[c.lane] = c.start + c.weight()
	place := sort.Search(len(l.waiting), func(n int) bool { return l.waiting[n].start > c.start })
	l.waiting = slices.Insert(l.waiting, place, c)
}

// next takes the changes of one transaction. One that is a group by itself goes alone.
func (l *line) next() []*change {
	room := max(groupBytes, l.quickest.Milliseconds()*groupBytesPerSyncMs)
	taken, total, count := map[string]int64{}, int64(0), 0
	for _, c := range l.waiting {
		if c.bytes >= groupBytes || taken[c.clientID] >= room || total >= maxGroupBytes {
			break
		}
		taken[c.clientID] += c.weight()
		total += c.weight()
		count++
	}
	l.largest, count = max(total, l.largest*15/16), max(count, 1)
	group := slices.Clone(l.waiting[:count])
	l.served, l.waiting = group[count-1].start, slices.Delete(l.waiting, 0, count)
	if len(l.waiting) == 0 {
		clear(l.ends)
	}
	return group
}

// logBytes is how long the write-ahead log may grow before a checkpoint.
func (l *line) logBytes() int64 { return groupsPerLog * max(1, l.largest/groupBytes) * groupBytes }

// observe moves quickest in small steps: a checkpoint is not a slow disk, nor is a commit that wrote nothing a fast one.
func (l *line) observe(commit time.Duration) {
	l.quickest = min(max(commit, l.quickest*3/4), l.quickest+l.quickest/16+10*time.Microsecond)
}

func (c *change) weight() int64 { return c.bytes + changeBytes }
