// Package period reads the bounds of a period as people type them.
package period

import (
	"errors"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Error says what is wrong with the bound "since" or "until".
type Error struct{ Bound, Why string }

func (e *Error) Error() string { return e.Bound + " " + e.Why }

// Parse reads times, or dates, which stand for whole days in UTC. The period includes since, and ends before until.
// A bound that is empty is the zero time.
func Parse(sinceText, untilText string) (since, until time.Time, err error) {
	if since, err = parseBound(sinceText, 0); err != nil {
		return since, until, &Error{"since", err.Error()}
	}
	if until, err = parseBound(untilText, day); err != nil {
		return since, until, &Error{"until", err.Error()}
	}
	if untilText != "" && until.IsZero() {
		return since, until, &Error{"until", "is in year 1, which usually means that it was never set. Give a real time, or leave it out"}
	}
	return since, until, nil
}

// ParseDays takes only whole days, since that is how usage is kept: rounding would give another period's totals.
func ParseDays(sinceText, untilText string) (since, until time.Time, err error) {
	const partOfADay = "is not a midnight in UTC. Usage is kept by whole UTC days: give a date, such as 2027-01-04"
	switch since, until, err = Parse(sinceText, untilText); {
	case err != nil:
	case !since.Truncate(day).Equal(since):
		err = &Error{"since", partOfADay}
	case !until.Truncate(day).Equal(until):
		err = &Error{"until", partOfADay}
	default:
		err = CheckOrder(since, until)
	}
	return since, until, err
}

// CheckOrder refuses a period that holds no moment.
func CheckOrder(since, until time.Time) error {
	if !until.IsZero() && !until.After(since) {
		return &Error{"until", "ends the period before since begins it. Swap them"}
	}
	return nil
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
