package api

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/internal/period"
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
		case len(values) > 1 && name != "tag":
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
	return period.Parse(x.query.Get("since"), x.query.Get("until"))
}

func (x *exchange) pageSize(usual int) (int, error) {
	if !x.query.Has("limit") {
		return usual, nil
	}
	limit, err := strconv.Atoi(x.query.Get("limit"))
	if err != nil || limit < 1 || limit > wire.MaxPageSize {
		return 0, badParameter("limit", fmt.Sprintf("takes a number from 1 to %d", wire.MaxPageSize))
	}
	return limit, nil
}
