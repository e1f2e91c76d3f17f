package main

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/signing/signingtest"
)

// TestChaosRecovery kills the process that holds a call, and times the answer. The call is held at a timestamp server.
func TestChaosRecovery(t *testing.T) {
	t.Parallel()
	var trap atomic.Bool
	trapped := make(chan struct{})
	authority := signingtest.NewAuthority()
	t.Cleanup(authority.Close)
	release := make(chan struct{})
	tsa := authority.NewTSA(signingtest.TSAOptions{Intercept: func(http.ResponseWriter, *http.Request) bool {
		if trap.CompareAndSwap(true, false) {
			trapped <- struct{}{}
			<-release
		}
		return false
	}})
	t.Cleanup(tsa.Close)
	defer close(release)
	s := startSite(t, nil, 2, 2, "--tsa", tsa.URL)
	client := s.addAccount("a", noLimit, noLimit)

	recovers := func(part string, within time.Duration, caller *caller, kill func()) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		c := &call{account: client, key: part, references: []string{part}}
		outcome := make(chan error, 1)
		trap.Store(true)
		go func() {
			var err error
			c.answer, err = caller.issue(ctx, c)
			outcome <- err
		}()
		select {
		case <-trapped:
		case err := <-outcome:
			t.Fatal("the call never reached the timestamp server:", err)
		}
		start := time.Now()
		kill()
		require.NoError(t, <-outcome)
		took := time.Since(start)
		t.Logf("a killed %s's call was answered after %.1f s", part, took.Seconds())
		assert.NoError(t, caller.checkFiles(ctx, c))
		if *fullChaos {
			assert.Less(t, took, within)
		}
	}

	// The part that survives is dead until the call is held, so that the other one must be holding it.
	s.workers[1].Kill()
	recovers("worker", 5*time.Second, newCaller(s.urls, time.Minute), func() {
		s.workers[0].Kill()
		s.workers[1].Start()
	})
	s.fronts[1].Kill()
	recovers("front", 15*time.Second, newCaller(s.urls, time.Minute), func() {
		s.fronts[0].Kill()
		s.fronts[1].Start()
	})
}
