package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"vidimus/internal/testenv"
	"vidimus/store/bucket/buckettest"
)

// A front loses its leases after about seven seconds of silence, and a worker its jobs after three.
// A write to the bucket is given up after ten, and may still arrive.
const (
	pastFrontLease    = 10 * time.Second
	pastWorkerLease   = 4 * time.Second
	pastBucketTimeout = 11 * time.Second
)

// fault is one way for one part to fail for a while.
type fault struct {
	part, verb   string
	lasts        time.Duration
	strike, heal func()
}

// deck returns every fault once, shuffled. It notes the time of each wipe.
func (s *site) deck(random *rand.Rand, wipes *[]time.Time) []fault {
	pick := func(from []*testenv.Process) *testenv.Process { return from[random.IntN(len(from))] }
	// A killed part is sometimes back at once, and sometimes only after others have taken over.
	kill := func(part string, p *testenv.Process, longest time.Duration) fault {
		return fault{part, "killed", []time.Duration{0, time.Second, longest}[random.IntN(3)], p.Kill, p.Start}
	}
	pause := func(part string, p *testenv.Process, lasts time.Duration) fault {
		return fault{part, "paused", lasts, p.Pause, p.Resume}
	}
	wipe := func() {
		*wipes = append(*wipes, time.Now())
		s.redis.Wipe()
	}
	deck := []fault{
		kill("PostgreSQL", s.postgres.Process, 3*time.Second), pause("PostgreSQL", s.postgres.Process, pastFrontLease),
		kill("Redis", s.redis.Process, pastWorkerLease), pause("Redis", s.redis.Process, pastWorkerLease),
		{"Redis", "wiped", 0, wipe, func() {}},
		kill("worker", pick(s.workers), pastWorkerLease), pause("worker", pick(s.workers), pastWorkerLease),
		kill("front", pick(s.fronts), pastFrontLease), pause("front", pick(s.fronts), pastFrontLease),
	}
	if files := s.files; files != nil {
		failWrites := func(verb string, stored bool) fault {
			return fault{"bucket", verb, 2 * time.Second, func() { files.proxy.Fail(buckettest.FailWrites(stored)) }, files.proxy.Heal}
		}
		if !*fullChaos { // the run without a bucket has the others
			deck = slices.DeleteFunc(deck, func(f fault) bool { return f.part != "front" || f.verb != "killed" })
		}
		deck = append(deck, kill("bucket", files.server, 3*time.Second), pause("bucket", files.server, pastBucketTimeout),
			failWrites("losing writes", false), failWrites("denying stored writes", true))
	}
	random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

// deal splits a deck into hands of faults that strike together, each at another part.
func deal(deck []fault, size func() int) (hands [][]fault) {
	for len(deck) > 0 {
		var hand []fault
		want := size()
		deck = slices.DeleteFunc(deck, func(f fault) bool {
			take := len(hand) < want && !slices.ContainsFunc(hand, func(held fault) bool { return held.part == f.part })
			if take {
				hand = append(hand, f)
			}
			return take
		})
		hands = append(hands, hand)
	}
	return hands
}

// play strikes with a whole hand, and heals each fault in its time. A front or a worker cannot start without
// its servers, so those are healed first.
func play(hand []fault) {
	for _, f := range hand {
		f.strike()
	}
	start := time.Now()
	needsServers := func(f fault) bool { return f.verb == "killed" && (f.part == "front" || f.part == "worker") }
	slices.SortFunc(hand, func(a, b fault) int { return int(a.lasts - b.lasts) })
	for _, restarts := range []bool{false, true} {
		for _, f := range hand {
			if needsServers(f) == restarts {
				time.Sleep(time.Until(start.Add(f.lasts)))
				f.heal()
			}
		}
	}
}
