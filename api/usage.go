package api

import (
	"net/http"
	"time"

	"vidimus/api/wire"
	"vidimus/store"
)

func (a *api) usage(x *exchange, client *store.Client) error {
	since, until, err := usagePeriod(x)
	if err != nil {
		return err
	}
	usage, err := a.Store.UsageBetween(x.r.Context(), client.ID, since, until)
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

// usagePeriod takes only whole days, since that is how usage is kept: rounding would give another period's totals.
func usagePeriod(x *exchange) (since, until time.Time, err error) {
	const day, partOfADay = 24 * time.Hour, "is not a midnight in UTC. Usage is kept by whole UTC days: give a date, such as 2027-01-04"
	switch since, until, err = x.period(); {
	case err != nil:
	case !since.Truncate(day).Equal(since):
		err = badParameter("since", partOfADay)
	case !until.Truncate(day).Equal(until):
		err = badParameter("until", partOfADay)
	case !until.IsZero() && !until.After(since):
		err = badParameter("until", "ends the period before since begins it. Swap them")
	}
	return since, until, err
}
