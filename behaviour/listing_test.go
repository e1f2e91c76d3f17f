package behaviour

import (
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/store"
)

func TestListingAndUsage(t *testing.T) {
	everywhere(t, nil,
		pagesAreStableWhileEvidenceArrives, aReferenceIsMatchedExactly, sinceAndUntilSelectByAcceptance,
		aFilterIsNeverIgnored, usageAddsUpByDay)
}

func pagesAreStableWhileEvidenceArrives(t testing.TB, w *world) {
	c := w.client(t)
	assert.JSONEq(t, `{"items": [], "next": null}`, string(c.get(wire.PathEvidence).body))
	issued := c.batch("k", slices.Repeat([]string{plain}, 6)).created().Results
	slices.Reverse(issued)

	var listed []wire.Result
	for cursor := new(""); cursor != nil; {
		page := c.list("limit=2&cursor=" + *cursor)
		require.Len(t, page.Items, 2)
		listed, cursor = append(listed, page.Items...), page.Next
		c.issued(plain)
	}
	assert.Equal(t, issued, listed)
}

func aReferenceIsMatchedExactly(t testing.TB, w *world) {
	c := w.client(t)
	references := []string{"a", "A", "a%", "a' OR '1'='1", "заказ №7 & co"}
	for _, reference := range references {
		c.issued(referenced(reference))
	}
	for _, reference := range references {
		items := c.list("reference=" + url.QueryEscape(reference)).Items
		require.Len(t, items, 1)
		assert.Equal(t, reference, items[0].Reference)
	}
	c.issued(`{"title": "A number", "reference": 4821}`)
	assert.Len(t, c.list("reference=4821").Items, 1)
	assert.Empty(t, c.list("reference=%00%ff").Items)
}

func sinceAndUntilSelectByAcceptance(t testing.TB, w *world) {
	c := w.client(t)
	var days []wire.Result
	for day := range 3 {
		w.pass(t, 24*time.Hour)
		c.logIn()
		days = append(days, c.issued(referenced(strconv.Itoa(day))))
	}
	second := days[1].CreatedAt
	exact, date := second.Format(time.RFC3339Nano), second.Format(time.DateOnly)
	for query, want := range map[string][]wire.Result{
		"since=" + exact:                   {days[2], days[1]},
		"until=" + exact:                   {days[0]},
		"since=" + date + "&until=" + date: {days[1]},
		"since=" + exact + "&reference=0":  {},
		"until=1969-01-01T00:00:00Z":       {},
		"since=9999-12-31":                 {},
		"since=" + second.In(time.FixedZone("", 3600)).Format(time.RFC3339Nano): {days[2], days[1]}, // with a bare +
	} {
		assert.Equal(t, want, c.list(query).Items, query)
	}
}

func aFilterIsNeverIgnored(t testing.TB, w *world) {
	c := w.client(t)
	for query, cause := range map[string]string{
		"limit=501": "500", "limit=0": "500", "limit=many": "500", "cursor=made-up": "cursor",
		"ref=r": "unknown", "reference=": "empty", "reference=a&reference=b": "repeated", "reference=a;b": "Percent-encode",
		"since=2027-01-04T09:30:00": "offset", "until=03/04/2026": "offset", "%ff=1": "unknown",
		"until=0001-01-01T00:00:00Z": "year 1",
	} {
		assert.Contains(t, c.get(wire.PathEvidence+"?"+query).refused(400, "invalid_parameter").Detail, cause, query)
	}
}

func usageAddsUpByDay(t testing.TB, w *world) {
	c := w.client(t)
	first := w.now().UTC().Format(time.DateOnly)
	c.issued(referenced("r"))
	c.issued(referenced("r"))
	w.pass(t, 24*time.Hour)
	c.logIn()
	c.set(store.Settings{Price: new(int64(5))})
	c.batch("k", []string{plain, plain}).created()

	usage := c.usage()
	reset := usage.Limits.Standard.Reset
	assert.Equal(t, wire.Usage{
		Limits: wire.Limits{
			Standard: wire.Allowance{Limit: 600, Remaining: 598, Reset: reset},
			Evidence: wire.Allowance{Limit: 60, Remaining: 58, Reset: reset},
		},
		Price:  5,
		Totals: wire.Totals{Documents: 4, Cached: 1, Charged: 12},
		Days: []wire.Day{
			{Date: w.now().UTC().Format(time.DateOnly), Totals: wire.Totals{Documents: 2, Charged: 10}},
			{Date: first, Totals: wire.Totals{Documents: 2, Cached: 1, Charged: 2}},
		},
	}, usage)
}
