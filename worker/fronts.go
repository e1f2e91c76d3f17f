package worker

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"vidimus/internal/backoff"
	"vidimus/internal/redisconn"
)

// Installation is what all the fronts on one Redis database have in common.
type Installation struct {
	ID       string
	Settings string // those that must be equal, as an operator would type them
}

// frontHeartbeat is what a front tells the workers and the other fronts. Since it is never stored, a wipe of Redis
// lets no second installation in, and a dead one keeps none out.
type frontHeartbeat struct {
	Front        string
	Installation Installation
	Since        time.Time // its first contact with Redis, by Redis's clock
	RollCall     bool      // it has just connected, and asks everyone for a heartbeat
	Roots        Roots
	Excluded     map[string]string // why it gives these workers no jobs
}

// fronts is what a front knows of itself and the others on its Redis.
type fronts struct {
	mu           sync.Mutex
	own          frontHeartbeat
	heard        map[string]bool
	conflict     error
	wasCutOff    bool
	rollCallOnce sync.Once
	joined       chan struct{}
}

// Joined is closed once Redis has been reached, and those on it have had their chance to answer.
func (r *Remote) Joined() <-chan struct{} { return r.fronts.joined }

// Conflict says why this front must leave its Redis to one that was there before it, if it must.
func (r *Remote) Conflict() error {
	r.fronts.mu.Lock()
	defer r.fronts.mu.Unlock()
	return r.fronts.conflict
}

// OnlyFront reports that no other front has been heard, on a connection that has never broken.
func (r *Remote) OnlyFront() bool {
	r.fronts.mu.Lock()
	defer r.fronts.mu.Unlock()
	return len(r.fronts.heard) == 1 && !r.fronts.wasCutOff
}

func (r *Remote) connected(ctx context.Context) {
	r.fronts.mu.Lock()
	defer r.fronts.mu.Unlock()
	r.fronts.own.RollCall = true
	notify(r.beatNow)
	r.fronts.rollCallOnce.Do(func() { r.running.Go(func() { r.awaitRollCall(ctx) }) })
}

func (r *Remote) disconnected(error) {
	r.workers.disconnect()
	r.fronts.mu.Lock()
	defer r.fronts.mu.Unlock()
	r.fronts.wasCutOff = len(r.fronts.heard) > 0
}

// awaitRollCall waits for all that subscribe to the fronts' heartbeats, but not long for one that is paused.
func (r *Remote) awaitRollCall(ctx context.Context) {
	defer close(r.fronts.joined)
	expected, err := r.subscribers(ctx, frontsChannel)
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	for answered := 0; (err != nil || answered < expected) && backoff.Sleep(ctx, time.Millisecond) == nil; {
		r.fronts.mu.Lock()
		answered = len(r.fronts.heard) + r.workers.size()
		r.fronts.mu.Unlock()
	}
}

func (r *Remote) sendHeartbeat(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	now, err := r.client.Time(ctx).Result()
	if err != nil {
		return
	}
	r.fronts.mu.Lock()
	r.fronts.own.Since = cmp.Or(r.fronts.own.Since, now)
	beat := r.fronts.own
	r.fronts.own.RollCall = false
	r.fronts.mu.Unlock()
	beat.Roots, beat.Excluded = r.workers.verdicts()
	if message, err := json.Marshal(beat, wireOptions); err == nil {
		r.publish(ctx, frontsChannel, message)
	}
}

func (r *Remote) receivedFront(beat frontHeartbeat) {
	r.fronts.mu.Lock()
	defer r.fronts.mu.Unlock()
	own := r.fronts.own
	if beat.RollCall && beat.Front != r.id {
		notify(r.beatNow)
	}
	r.fronts.heard[beat.Front] = true
	wasFirst := own.Since.IsZero() || cmp.Or(beat.Since.Compare(own.Since), strings.Compare(beat.Front, r.id)) < 0
	switch {
	case !wasFirst:
	case beat.Installation.ID != own.Installation.ID:
		r.fronts.conflict = errors.New("another installation is using this Redis database: give each a number of its own, " +
			"as in redis://HOST/1, or give fronts that belong together the same --database")
	case beat.Installation.Settings != own.Installation.Settings:
		r.fronts.conflict = fmt.Errorf("another front is serving with %s, and this one has %s: give every front the same, "+
			"and stop them all to change it", beat.Installation.Settings, own.Installation.Settings)
	}
}
