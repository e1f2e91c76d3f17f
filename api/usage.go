package api

import (
	"net/http"

	"vidimus/api/wire"
	"vidimus/store"
)

func (a *api) usage(x *exchange, client *store.Client) error {
	usage, err := a.Store.Usage(x.r.Context(), client.ID)
	if err != nil {
		return stored(err)
	}
	standard, evidence, reset := x.limits.Standings[0], x.limits.Standings[1], x.limits.RetryAfter()
	report := wire.Usage{
		Limits: wire.Limits{
			Standard: wire.Allowance{Limit: standard.Limit, Remaining: standard.Remaining, Reset: reset},
			Evidence: wire.Allowance{Limit: evidence.Limit, Remaining: evidence.Remaining, Reset: reset},
		},
		Price:  client.Price,
		Totals: wire.Totals(usage.Total),
	}
	for _, day := range usage.Days {
		report.Days = append(report.Days, wire.Day{Date: day.Date, Totals: wire.Totals(day.Tally)})
	}
	return writeJSON(x, http.StatusOK, mediaJSON, &report)
}
