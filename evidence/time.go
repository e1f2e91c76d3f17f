package evidence

import "time"

// Time is an instant with the precision that it was sent in.
type Time struct {
	Second   time.Time // the whole second
	Fraction string    // the digits after the point as sent, trailing zeros included
	Leap     bool      // the instant lies in the leap second that follows Second
}

// AppendDate appends the day in zone, as 2026-10-25.
func (t Time) AppendDate(dst []byte, zone *time.Location) []byte {
	return t.Second.In(zone).AppendFormat(dst, time.DateOnly)
}

// AppendClock appends the time of day in zone, as 09:12:44 or 09:12:44.250.
func (t Time) AppendClock(dst []byte, zone *time.Location) []byte {
	dst = t.Second.In(zone).AppendFormat(dst, time.TimeOnly)
	if t.Leap {
		dst = append(dst[:len(dst)-2], "60"...)
	}
	if t.Fraction != "" {
		dst = append(append(dst, '.'), t.Fraction...)
	}
	return dst
}

// AppendOffset appends the offset that zone had at that instant, as +01:00.
// The local mean times of old, such as +00:49:56, keep their seconds.
func (t Time) AppendOffset(dst []byte, zone *time.Location) []byte {
	local := t.Second.In(zone)
	if _, offset := local.Zone(); offset%60 != 0 {
		return local.AppendFormat(dst, "-07:00:00")
	}
	return local.AppendFormat(dst, "-07:00")
}
