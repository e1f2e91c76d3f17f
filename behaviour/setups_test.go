package behaviour

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// A setup is one of the ways to run the service.
type setup struct {
	name                string
	redis, postgres, s3 bool
}

var (
	embedded     = setup{name: "embedded"}
	withRedis    = setup{name: "redis", redis: true}
	withPostgres = setup{name: "postgres", redis: true, postgres: true}
	withBucket   = setup{name: "bucket", s3: true}
	allSetups    = []setup{embedded, withRedis, withPostgres, withBucket}
)

// A scenario is one sentence of behaviour. It makes its own clients, so scenarios can follow each other on one service.
type scenario func(t testing.TB, w *world)

// everywhere runs the scenarios in each set-up.
func everywhere(t *testing.T, tune tuning, scenarios ...scenario) {
	in(t, allSetups, tune, scenarios...)
}

func in(t *testing.T, setups []setup, tune tuning, scenarios ...scenario) {
	t.Parallel()
	for _, setup := range setups {
		t.Run(setup.name, func(t *testing.T) {
			w := newWorld(t, setup, tune)
			for _, play := range scenarios {
				name := runtime.FuncForPC(reflect.ValueOf(play).Pointer()).Name()
				t.Run(name[strings.LastIndex(name, ".")+1:], func(t *testing.T) { w.play(t, play) })
			}
		})
	}
}

// play runs a scenario. Redis counts by its own clock, which no test can stop; so a run that failed while
// that clock passed :00 says nothing, and is repeated.
func (w *world) play(t *testing.T, play scenario) {
	if w.redis != nil {
		for range 3 {
			minute, trial := time.Now().Truncate(time.Minute), &trial{TB: t}
			trial.run(func() { play(trial, w) })
			if len(trial.failures) == 0 {
				return
			}
			if time.Now().Truncate(time.Minute).Equal(minute) {
				t.Fatal(strings.Join(trial.failures, "\n"))
			}
		}
	}
	play(t, w)
}

// A trial keeps a run's failures to itself.
type trial struct {
	testing.TB
	mu       sync.Mutex
	failures []string
	cleanups []func()
}

func (t *trial) run(play func()) {
	var done sync.WaitGroup
	done.Go(play)
	done.Wait()
	for _, cleanup := range t.cleanups {
		cleanup()
	}
}

func (t *trial) Errorf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failures = append(t.failures, fmt.Sprintf(format, args...))
}

func (t *trial) FailNow()               { runtime.Goexit() }
func (t *trial) Cleanup(cleanup func()) { t.cleanups = append([]func(){cleanup}, t.cleanups...) }
