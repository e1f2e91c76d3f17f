package behaviour

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"vidimus/api/wire"
	"vidimus/service"
	"vidimus/store"
)

func TestOverload(t *testing.T) {
	in(t, []setup{embedded}, func(config *service.Config) { config.Wait = time.Hour }, anOverloadedFrontRefusesOnlyTheClientsThatCrowdIt)
}

func anOverloadedFrontRefusesOnlyTheClientsThatCrowdIt(t testing.TB, w *world) {
	c := w.client(t)
	old := c.issue("old", plain).created().Results[0]
	patience, hangUp := context.WithCancel(t.Context())
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer hangUp()

	flood := w.crowd(patience, t, &waiting, 400)
	flood.spends(cost{}, func() { flood.announce("more", 1<<20).limited("backlog") })
	w.crowd(patience, t, &waiting, 400)
	last := w.crowd(patience, t, &waiting, 200)
	start := time.Now()
	last.spends(cost{}, func() {
		last.announce("k", 1<<20).refused(503, "realtime_route_unavailable")
		last.batch("k", []string{plain}).refused(503, "realtime_route_unavailable")
		last.issue("0", plain).refused(503, "realtime_route_unavailable")
	})
	lines := strings.Count(w.log.String(), "too many callers")
	assert.True(t, 1 <= lines && lines <= 1+int(time.Since(start).Seconds()), "%d lines are not one a second", lines)
	assert.EqualValues(t, 2, w.measured(t,
		`vidimus_requests_total{code="realtime_route_unavailable",method="POST",route="/api/v1/evidence",status="503"}`))
	c.get(old.URL).is(200)
	c.logIn()
	assert.True(t, c.issue("old", plain).created().Replayed)
	c.issue("new", plain, async...).accepted()

	hangUp()
	await(t, func() bool { return last.issue("0", plain).status == http.StatusConflict })
	assert.False(t, last.issue("k", plain, async...).accepted().Replayed, "the key was left as it was")
}

// crowd returns a new client once so many of its calls are accepted, and wait for answers until ctx ends.
func (w *world) crowd(ctx context.Context, t testing.TB, waiting *sync.WaitGroup, calls int) *caller {
	c := w.client(t)
	c.set(store.Settings{Evidence: new(600)})
	c.jobs().failing.Store(true) // nothing needs drawing when the test ends
	c.hold()
	const series = `vidimus_stage_seconds_count{stage="accept"}`
	accepted := w.measured(t, series) + float64(calls)
	for n := range calls {
		request := c.request(http.MethodPost, wire.PathEvidence, strings.NewReader(plain), wire.HeaderIdempotencyKey, strconv.Itoa(n))
		waiting.Go(func() {
			response, err := w.http.Do(request.WithContext(ctx))
			if err == nil {
				response.Body.Close()
			}
			assert.ErrorIs(t, err, context.Canceled)
		})
	}
	await(t, func() bool { return w.measured(t, series) == accepted })
	return c
}
