package behaviour

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"vidimus/api/wire"
)

func TestParameters(t *testing.T) {
	everywhere(t, nil, noRouteIgnoresAParameter, usageTakesAPeriod)
}

func noRouteIgnoresAParameter(t testing.TB, w *world) {
	c := w.client(t)
	result := c.issued(plain)
	path := wire.PathEvidence + "/" + result.ID
	for _, call := range []func(query string) *reply{
		func(query string) *reply { return c.post(wire.PathEvidence+query, "new", plain) },
		func(query string) *reply { return c.post(wire.PathBatch+query, "new", `{"documents": [`+plain+`]}`) },
		func(query string) *reply { return c.do(http.MethodDelete, path+query, nil) },
		func(query string) *reply { return c.do(http.MethodDelete, path, strings.NewReader(query[1:])) },
		func(query string) *reply {
			return c.do(http.MethodGet, wire.PathEvidence, strings.NewReader(query[1:]))
		},
		func(query string) *reply { return c.get(path + query) },
		func(query string) *reply { return c.get(result.URL + query) },
		func(query string) *reply { return c.get(wire.PathEvidence + query) },
		func(query string) *reply { return c.get(wire.PathUsage + query) },
		func(query string) *reply { return c.get(wire.PathBrands + query) },
		func(query string) *reply { return c.do(http.MethodPut, path+"/hold"+query, nil) },
		func(query string) *reply { return c.do(http.MethodPost, path+"/links"+query, nil) },
	} {
		for _, query := range []string{"?dry_run=true", "?dry_run", "?a=1;dry_run=true"} {
			c.spends(cost{standard: 1}, func() { call(query).refused(400, "invalid_parameter") })
		}
	}
	assert.Equal(t, []wire.Result{result}, c.list("").Items)
	assert.False(t, c.issue("new", plain).created().Replayed, "the key is still free")
}

func usageTakesAPeriod(t testing.TB, w *world) {
	c := w.client(t)
	var days []string
	for documents := 1; documents <= 4; documents *= 2 {
		days = append(days, w.now().UTC().Format(time.DateOnly))
		for range documents {
			c.issued(plain)
		}
		w.pass(t, 24*time.Hour)
		c.logIn()
	}
	for query, charged := range map[string]int64{
		"": 7, "since=" + days[1]: 6, "until=" + days[1]: 3, "since=" + days[1] + "&until=" + days[1]: 2,
		"until=" + days[1] + "T00:00:00Z": 1, "until=9999-12-31": 7, "since=2001-03-01&until=2001-03-31": 0,
	} {
		usage := decode[wire.Usage](c.get(wire.PathUsage + "?" + query).is(200))
		assert.Equal(t, charged, usage.Charged, query)
		for _, day := range usage.Days {
			charged -= day.Charged
		}
		assert.Zero(t, charged, "the days add up to the totals")
	}
	for _, query := range []string{
		"since=", "since=01/03/2027", "since=" + days[0] + "T09:30:00Z", "until=" + days[0] + "T00:00:00%2B01:00", "since=" + days[1] + "&until=" + days[0],
	} {
		c.get(wire.PathUsage+"?"+query).refused(400, "invalid_parameter")
	}
}
