package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
)

var (
	fullChaos = flag.Bool("chaos", false, "run the full form: 20,000 calls, and recovery held to its times")
	chaosSeed = flag.Uint64("chaos.seed", 1, "decides the order of the faults")
)

// tightLimit is the evidence limit of one client and the standard limit of another. Both always want more.
const tightLimit = 20

// storm is a run of calls against a site whose parts keep failing.
type storm struct {
	*site
	ctx      context.Context
	caller   *caller
	callers  sync.WaitGroup
	answered atomic.Int64
	wipes    []time.Time

	mu    sync.Mutex
	calls map[account][]*call
}

func TestChaos(t *testing.T) {
	t.Parallel()
	t.Run("database", func(t *testing.T) {
		t.Parallel()
		runStorm(t, nil)
	})
	t.Run("bucket", func(t *testing.T) {
		t.Parallel()
		runStorm(t, startFiles(t))
	})
}

func runStorm(t *testing.T, files *siteFiles) {
	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	calls, decks, handSize, patience := 150, 1, func() int { return 4 }, 5*time.Minute
	if *fullChaos {
		calls, decks, handSize, patience = 20_000, 8, func() int { return 1 + random.IntN(2) }, 40*time.Minute
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	s := &storm{site: startSite(t, files, 2, 2), ctx: ctx, calls: map[account][]*call{}}
	defer s.callers.Wait()
	defer cancel()
	// Callers give up on a paused front before it wakes, so that they resend to the other while it holds their call.
	s.caller = newCaller(s.urls, pastFrontLease/2)

	busy := []account{s.addAccount("a", noLimit, noLimit), s.addAccount("b", noLimit, noLimit), s.addAccount("c", noLimit, noLimit)}
	tight := []account{s.addAccount("few-documents", noLimit, tightLimit), s.addAccount("few-calls", tightLimit, noLimit)}
	for _, a := range tight {
		s.press(a)
	}
	erasing := s.addAccount("erasing", noLimit, noLimit)
	s.keepErasing(erasing)
	var hands [][]fault
	for range decks {
		hands = append(hands, deal(s.deck(random, &s.wipes), handSize)...)
	}
	for n, hand := range hands {
		s.burst(busy, n*calls/len(hands), (n+1)*calls/len(hands), random)
		for _, f := range hand {
			t.Logf("hand %d of %d, %d calls answered: %s %s for %v", n+1, len(hands), s.answered.Load(), f.part, f.verb, f.lasts)
		}
		play(hand)
		s.requireRunning()
		require.False(t, t.Failed())
	}

	s.awaitReady()
	lifted := time.Now()
	for _, a := range tight {
		s.liftLimits(a)
	}
	close(s.caller.lifted)
	s.callers.Wait()
	t.Logf("answers by status (0 is none): %v", s.caller.answers)
	require.False(t, t.Failed())
	require.EqualValues(t, calls, s.answered.Load())

	for a, calls := range s.calls {
		s.checkRecord(a, calls)
		s.checkLedger(a)
	}
	s.checkLedger(erasing)
	for _, a := range tight {
		s.checkAdmissions(a, lifted)
	}
	assert.Empty(t, s.redis.Denials())
	s.checkNothingElseIsKept(erasing)
	t.Log("auditing, which reads every PDF")
	t.Logf("%s", mustRun(t, "audit", "--database", s.postgres.URL, "--files="+files.url()))
}

// send sees a call through to its answer.
func (s *storm) send(c *call) bool {
	var err error
	c.answer, err = s.caller.issue(s.ctx, c)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[c.account] = append(s.calls[c.account], c)
	return assert.NoError(s.t, err)
}

// burst starts the calls of those numbers, and returns in the thick of them. Some are batches, some asynchronous.
func (s *storm) burst(accounts []account, from, to int, random *rand.Rand) {
	strikeAt := 1 + random.IntN((to-from)/3)
	answers, room := make(chan struct{}, to-from), make(chan struct{}, 48)
	for n := from; n < to; n++ {
		c := &call{account: accounts[n%len(accounts)], key: fmt.Sprint("key-", n), async: n%7 == 0}
		for i := range []int{3, 1, 1, 1, 1, 1, 1, 1, 1, 1}[n%10] {
			c.references = append(c.references, fmt.Sprint(n, "-", i))
		}
		s.callers.Go(func() {
			room <- struct{}{}
			defer func() { <-room }()
			sent := s.send(c)
			answers <- struct{}{}
			if sent && assert.NoError(s.t, s.caller.checkFiles(s.ctx, c)) {
				s.answered.Add(1)
			}
		})
	}
	for range strikeAt {
		<-answers
	}
}

// press keeps calling as that client, until its limits are lifted.
func (s *storm) press(a account) {
	for lane := range 4 {
		s.callers.Go(func() {
			for n := 0; ; n++ {
				key := fmt.Sprint("key-", lane, "-", n)
				if !s.send(&call{account: a, key: key, references: []string{key}}) {
					return
				}
				select {
				case <-s.caller.lifted:
					return
				case <-time.After(100 * time.Millisecond):
				}
			}
		})
	}
}

// keepErasing issues, downloads and erases evidence that is large enough for pieces, until the limits are lifted.
func (s *storm) keepErasing(a account) {
	s.callers.Go(func() {
		for n := 0; ; n++ {
			c := &call{account: a, key: fmt.Sprint("key-", n), references: []string{fmt.Sprint(n)}, large: true}
			var err error
			if c.answer, err = s.caller.issue(s.ctx, c); !assert.NoError(s.t, err) || !assert.NoError(s.t, s.caller.checkFiles(s.ctx, c)) {
				return
			}
			_, _, err = s.caller.insist(s.ctx, a, http.MethodDelete, wire.PathEvidence+"/"+c.answer.Results[0].ID, nil, http.Header{})
			if !assert.NoError(s.t, err) {
				return
			}
			select {
			case <-s.caller.lifted:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	})
}
