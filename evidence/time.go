package evidence

import (
	"cmp"
	"strings"
	"time"
)

// Time is an instant with the precision that it was sent in.
type Time struct {
	Second   time.Time // the whole second
	Fraction string    // the digits after the point as sent, trailing zeros included
	Leap     bool      // the instant lies in the leap second that follows Second
}

// Append appends the time in zone with its offset, as 2026-10-25 09:12:44.250 +01:00.
func (t Time) Append(dst []byte, zone *time.Location) []byte {
	// Asking the zone only once, and formatting as RFC 3339, are both several times faster than the alternatives.
	_, offset := t.Second.In(zone).Zone()
	dst = t.Second.UTC().Add(time.Duration(offset)*time.Second).AppendFormat(dst, time.RFC3339)
	dst = dst[:len(dst)-len("Z")]
	dst[len(dst)-len("T15:04:05")] = ' '
	if t.Leap {
		copy(dst[len(dst)-2:], "60")
	}
	if t.Fraction != "" {
		dst = append(append(dst, '.'), t.Fraction...)
	}
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendTwoDigits(appendTwoDigits(append(dst, ' '), sign, offset/3600), ':', offset/60%60)
	if offset%60 != 0 { // a local mean time of old, such as +00:49:56
		dst = appendTwoDigits(dst, ':', offset%60)
	}
	return dst
}

func appendTwoDigits(dst []byte, before byte, number int) []byte {
	return append(dst, before, byte('0'+number/10), byte('0'+number%10))
}

// Compare returns -1, 0 or +1 as t is before, at or after u.
func (t Time) Compare(u Time) int {
	if order := t.Second.Compare(u.Second); order != 0 {
		return order
	}
	switch {
	case t.Leap && !u.Leap:
		return +1
	case u.Leap && !t.Leap:
		return -1
	}
	// Digits after the point sort as text.
	return cmp.Compare(strings.TrimRight(t.Fraction, "0"), strings.TrimRight(u.Fraction, "0"))
}
