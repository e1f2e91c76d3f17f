package api

import (
	"net/http"

	"vidimus/api/wire"
	"vidimus/internal/period"
	"vidimus/store"
)

func (a *api) usage(x *exchange, client *store.Client) error {
	since, until, err := period.ParseDays(x.query.Get("since"), x.query.Get("until"))
	if err != nil {
		return err
	}
	usage, err := a.Store.Usage(x.r.Context(), client.ID, since, until)
	if err != nil {
		return stored(err)
	}
	standard, evidence, reset := x.meter.Standings[0], x.meter.Standings[1], x.meter.RetryAfter()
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
