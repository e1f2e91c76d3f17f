package api

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"vidimus/api/transfer"
	"vidimus/api/wire"
)

// readQuery rejects whatever the route would not act on. An ignored filter would list everything, perhaps to a script
// that erases what it finds, and an ignored dry_run would erase or charge.
func (x *exchange) readQuery(known ...string) (err error) {
	if x.r.URL.RawQuery == "" {
		return nil
	}
	if x.query, err = url.ParseQuery(x.r.URL.RawQuery); err != nil {
		return reject(wire.CodeInvalidParameter, "The query cannot be read. Percent-encode each value.")
	}
	for name, values := range x.query {
		switch {
		case len(known) == 0:
			return badParameter(name, "is unknown. This route takes none, and nothing was done")
		case !slices.Contains(known, name):
			return badParameter(name, "is unknown. This route takes "+strings.Join(known, ", "))
		case len(values) > 1:
			return badParameter(name, "is repeated. Send it once")
		case values[0] == "" && name != "cursor":
			return badParameter(name, "is empty. Give it a value, or leave it out")
		}
	}
	return nil
}

// rejectBody catches parameters that were sent as a form, as curl -d does without -G.
func (x *exchange) rejectBody() error {
	if x.r.ContentLength == 0 {
		return nil
	}
	if n, _ := transfer.Reader(x.w, x.r).Read(make([]byte, 1)); n == 0 { // a chunked body may be empty
		return nil
	}
	return reject(wire.CodeInvalidParameter, "This route takes no body, and nothing was done. Parameters go in the query.")
}

func badParameter(name, why string) error {
	return reject(wire.CodeInvalidParameter, fmt.Sprintf("The parameter %.40q %s.", name, why))
}

// period reads the parameters since and until. One that is absent is the zero time.
func (x *exchange) period() (since, until time.Time, err error) {
	if since, err = parseBound(x.query.Get("since"), 0); err != nil {
		return since, until, badParameter("since", err.Error())
	}
	if until, err = parseBound(x.query.Get("until"), 24*time.Hour); err != nil {
		return since, until, badParameter("until", err.Error())
	}
	if x.query.Has("until") && until.IsZero() {
		return since, until, badParameter("until", "is in year 1, which usually means that it was never set. Give a real time, or leave it out")
	}
	return since, until, nil
}

// parseBound reads a time, or a date, which stands for the moment intoDay of that day in UTC.
func parseBound(text string, intoDay time.Duration) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.Add(intoDay), nil
	}
	// A space is either in place of the T, or the offset's + that nobody percent-encoded.
	if len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == ' ' {
		text = strings.Replace(text, " ", "T", 1)
	}
	text = strings.ToUpper(strings.Replace(text, " ", "+", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errors.New("takes a time with its offset, such as 2027-01-04T09:30:00Z, or a date, such as 2027-01-04")
}
