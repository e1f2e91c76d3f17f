package issuer

import (
	"math"
	"time"
)

// rate is a moving average of events a second.
type rate struct {
	span   time.Duration // in which an event loses two thirds of its weight
	events float64       // weighted, as of at
	at     time.Time
}

func (r *rate) age() {
	now := time.Now()
	r.events, r.at = r.events*math.Exp(-now.Sub(r.at).Seconds()/r.span.Seconds()), now
}

func (r *rate) count() {
	r.age()
	r.events++
}

// with returns the rate as it would be after so many more events.
func (r *rate) with(more int) float64 {
	r.age()
	return (r.events + float64(more)) / r.span.Seconds()
}
