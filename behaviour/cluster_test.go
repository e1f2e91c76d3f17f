package behaviour

import (
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/service/servicetest"
	"vidimus/store"
)

func TestRedisUnavailable(t *testing.T) {
	in(t, []setup{withRedis, withPostgres}, nil, readsGoOnWhileRedisIsUnavailable)
}

func readsGoOnWhileRedisIsUnavailable(t testing.TB, w *world) {
	c := w.client(t)
	result := c.issue("old", referenced("r")).created().Results[0]
	w.redis.Kill()
	comeBack := sync.OnceFunc(func() {
		w.redis.Start()
		c.awaitReadiness(200)
	})
	t.Cleanup(comeBack)

	c.logIn()
	c.get(result.URL).is(200)
	assert.Len(t, c.list("").Items, 1)
	assert.True(t, c.issue("old", referenced("r")).created().Replayed)
	c.get("/verify/" + result.ID).is(200)
	c.spends(cost{}, func() { c.issue("new", plain).refused(503, "realtime_route_unavailable") })
	c.awaitReadiness(503)

	c.set(store.Settings{Standard: new(7)}) // one was spent before the outage, and five in it
	c.usage()
	c.get(wire.PathUsage).limited("standard")
	c.set(store.Settings{Standard: new(600)})

	comeBack()
	assert.False(t, c.issue("new", plain).created().Replayed)
}

func TestDatabaseUnavailable(t *testing.T) {
	t.Parallel()
	database := testenv.Postgres(t)
	w := newWorld(t, setup{name: "postgres alone"}, func(config *service.Config) { config.Database = database.URL })
	c := w.client(t)
	result := c.issued(plain)
	c.spends(cost{}, func() {
		database.Kill()
		for _, r := range []*reply{c.issue("k", plain), c.get(result.URL), c.requestToken(c.credentials()), c.get("/verify/" + result.ID), c.get("/readyz")} {
			r.refused(503, "realtime_route_unavailable")
			assert.NotContains(t, string(r.body), database.Addr)
		}
		c.get("/healthz").is(200)
		database.Start()
		c.awaitReadiness(200)
	})
	assert.False(t, c.issue("k", plain).created().Replayed)
}

func TestTwoFronts(t *testing.T) {
	in(t, []setup{withPostgres}, nil, twoFrontsShareEverything)
}

// onNewFront returns the same caller at another front, which has no key and no workers.
func (c *caller) onNewFront() *caller {
	config := c.w.config
	config.Runner, config.DataDir = nil, c.t.TempDir()
	there := *c
	there.url = servicetest.Start(c.t, config).URL
	c.t.Cleanup(c.w.http.CloseIdleConnections)
	there.awaitReadiness(200)
	return &there
}

func twoFrontsShareEverything(t testing.TB, w *world) {
	here := w.client(t)
	there := here.onNewFront()
	fronts := []*caller{here, there}

	first := here.issue("k", referenced("r")).created().Results[0]
	assert.Equal(t, first, there.issue("k", referenced("r")).created().Results[0])
	assert.True(t, there.issued(referenced("r")).Cached)
	assert.Equal(t, here.get("/ca.pem").is(200).body, there.get("/ca.pem").body)
	there.erase(first.ID).is(204)
	here.get(first.URL).refused(410, "erased")

	here.spends(cost{40, 1, 1}, func() {
		counts := statuses(together(40, func(i int) *reply { return fronts[i%2].issue("one key", plain) }))
		assert.Equal(t, 40, counts[201]+counts[409])
	})
	replies := together(80, func(i int) *reply { return fronts[i%2].issue(strconv.Itoa(i), plain) })
	assert.Equal(t, map[int]int{201: 57, 429: 23}, statuses(replies), "three were spent before")

	here.set(store.Settings{Evidence: new(61)})
	there.issued(plain)
	here.issue("over", plain).limited("evidence")
	_, _, err := w.store.RotateSecret(t.Context(), here.Name)
	require.NoError(t, err)
	there.get(wire.PathUsage).refused(401, "invalid_token")
}
