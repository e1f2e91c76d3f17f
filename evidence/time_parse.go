package evidence

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const exampleTime = "2026-03-04T09:30:00+01:00"

var timeText = parsedText(schema{Format: "date-time", Examples: literals(exampleTime)}, func(text string, into *Time) (err error) {
	if *into, err = parseTime(strings.TrimSpace(text)); err != nil {
		return fmt.Errorf("%s %w; write a time as %q", quoted(text), err, exampleTime)
	}
	return nil
})

var timeShape = shape[Time]{schema: timeText.schema, read: func(p *parser, into *Time) {
	if p.kind == '0' {
		p.addError(fmt.Sprintf("%v; write a time as %q", errBareNumber, exampleTime))
		return
	}
	timeText.read(p, into)
}}

var (
	errBareNumber = errors.New("is a bare number, which could count seconds, milliseconds or days")
	errDayOrder   = errors.New("does not start with year-month-day, so day and month could be swapped")
	errNoClock    = errors.New("has no time of day and no offset from UTC")
	errNoOffset   = errors.New("has no offset from UTC, so it could be any of some 30 instants")
	errZoneName   = errors.New("must end in Z or in an offset from UTC; a zone's abbreviation can mean several")
	errUnsetYear  = errors.New("lies before the year 1000, as a time does that was never set")
	errNoSuchTime = errors.New("is not a date and time that exists")
	errNotATime   = errors.New("is not a time")
)

// parseTime reads RFC 3339 and the spellings of it that databases and other languages print.
func parseTime(text string) (Time, error) {
	s := timeScanner{rest: text}
	year, month, day := s.digits(4), s.twoDigitsAfter("-"), s.twoDigitsAfter("-")
	switch {
	case s.failed:
		return Time{}, whyNoDate(text)
	case s.rest == "":
		return Time{}, errNoClock
	}
	hour, minute, second, fraction := s.twoDigitsAfter("Tt "), s.twoDigitsAfter(":"), 0, ""
	if s.take(":") {
		if second = s.digits(2); s.take(".,") {
			fraction = s.fraction()
		}
	}
	switch {
	case s.failed:
		return Time{}, errNotATime
	case year < 1000:
		return Time{}, errUnsetYear
	case s.rest == "":
		return Time{}, errNoOffset
	}
	// By RFC 9557, section 2, Z and -00:00 leave the local offset open.
	open := strings.ContainsAny(s.rest[:1], "Zz") || strings.HasPrefix(s.rest, "-00:00")
	offset := s.offset()
	if s.failed {
		return Time{}, errZoneName
	}

	local := time.Date(year, time.Month(month), day, hour, minute, min(second, 59), 0, time.UTC)
	parsed := Time{Second: local.Add(-offset), Fraction: fraction, Leap: second == 60}
	if month < 1 || month > 12 || local.Day() != day || hour > 23 || minute > 59 || second > 60 ||
		parsed.Leap && !endsMonth(parsed.Second) {
		return Time{}, errNoSuchTime
	}
	return parsed, checkZoneSuffix(s.rest, parsed.Second, offset, open)
}

// endsMonth reports whether a leap second may follow this one.
func endsMonth(second time.Time) bool { return second.Add(time.Second).Month() != second.Month() }

func whyNoDate(text string) error {
	date, _, _ := strings.Cut(text, " ")
	switch {
	case text == "":
		return errNotATime
	case strings.Trim(text, "0123456789") == "", strings.Trim(text, "0123456789") == ".":
		return errBareNumber
	case strings.Trim(date, "0123456789/.-") == "" && strings.IndexAny(date, "/.-") <= 2:
		return errDayOrder
	}
	return errNotATime
}

// timeScanner takes the fields of a time from the front of a text.
type timeScanner struct {
	rest   string
	failed bool
}

// take passes over one of these characters, if it is next.
func (s *timeScanner) take(oneOf string) bool {
	for i := range len(oneOf) {
		if s.rest != "" && s.rest[0] == oneOf[i] {
			s.rest = s.rest[1:]
			return true
		}
	}
	return false
}

func (s *timeScanner) digits(count int) (number int) {
	for i := range count {
		if i >= len(s.rest) || s.rest[i]-'0' > 9 {
			s.failed = true
			return 0
		}
		number = 10*number + int(s.rest[i]-'0')
	}
	s.rest = s.rest[count:]
	return number
}

func (s *timeScanner) twoDigitsAfter(separators string) int {
	if !s.take(separators) {
		s.failed = true
	}
	return s.digits(2)
}

func (s *timeScanner) fraction() string {
	all := s.rest
	s.rest = strings.TrimLeft(all, "0123456789")
	s.failed = s.failed || len(s.rest) == len(all)
	return all[:len(all)-len(s.rest)]
}

func (s *timeScanner) offset() time.Duration {
	s.take(" ")
	if s.take("Zz") {
		return 0
	}
	if s.rest == "UTC" || s.rest == "GMT" {
		s.rest = ""
		return 0
	}
	sign := time.Minute
	if strings.HasPrefix(s.rest, "-") {
		sign = -sign
	}
	hours, minutes := s.twoDigitsAfter("+-"), 0
	if s.take(":") || s.rest != "" && s.rest[0] != ' ' && s.rest[0] != '[' {
		minutes = s.digits(2)
	}
	s.failed = s.failed || hours > 23 || minutes > 59
	return sign * time.Duration(60*hours+minutes)
}
