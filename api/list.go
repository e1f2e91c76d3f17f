package api

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"vidimus/api/wire"
	"vidimus/store"
)

func (a *api) list(x *exchange, client *store.Client) error {
	query, err := parseQuery(x.r.URL.RawQuery)
	if err != nil {
		return err
	}
	query.ClientID = client.ID
	found, err := a.Store.List(x.r.Context(), query)
	if err != nil {
		return stored(err)
	}
	page := wire.Page{Items: make([]wire.Result, len(found.Items))}
	for i := range found.Items {
		page.Items[i] = Describe(&found.Items[i], false)
	}
	if found.Next != "" {
		page.Next = &found.Next
	}
	return writeJSON(x, http.StatusOK, mediaJSON, &page)
}

// parseQuery refuses whatever it does not understand. A filter that was ignored would list everything,
// perhaps to a script that erases what it finds.
func parseQuery(raw string) (store.Query, error) {
	query := store.Query{Limit: wire.DefaultPageSize}
	parameters, err := url.ParseQuery(raw)
	if err != nil {
		return query, refuse(wire.CodeInvalidParameter, "The query cannot be read. Percent-encode each value.")
	}
	for name, values := range parameters {
		if len(values) > 1 {
			err = errors.New("is repeated. Send it once")
		} else {
			err = setParameter(&query, name, values[0])
		}
		if err != nil {
			return query, refuse(wire.CodeInvalidParameter, fmt.Sprintf("The parameter %.40q %v.", name, err))
		}
	}
	return query, nil
}

func setParameter(query *store.Query, name, value string) (err error) {
	switch name {
	case "limit":
		if query.Limit, err = strconv.Atoi(value); err != nil || query.Limit < 1 || query.Limit > wire.MaxPageSize {
			return fmt.Errorf("takes a number from 1 to %d", wire.MaxPageSize)
		}
	case "cursor":
		query.Cursor = value
	case "reference":
		if query.Reference = value; value == "" {
			return errors.New("is empty. Give a reference, or leave it out to list everything")
		}
	case "since":
		query.Since, err = parseBound(value, 0)
	case "until":
		if query.Until, err = parseBound(value, 24*time.Hour); err == nil && query.Until.IsZero() {
			return errors.New("is in year 1, which usually means that it was never set. Give a real time, or leave it out")
		}
	default:
		return errors.New("is unknown. Use limit, cursor, reference, since or until")
	}
	return err
}

// parseBound reads a time, or a date, which stands for the moment intoDay of that day in UTC.
func parseBound(text string, intoDay time.Duration) (time.Time, error) {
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
