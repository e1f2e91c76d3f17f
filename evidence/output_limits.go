package evidence

import (
	"fmt"
	"math"
	"strconv"
)

// HasLimits reports whether the file's size, its pages or its images' resolution is limited.
func (o Output) HasLimits() bool { return o.MaxBytes > 0 || o.MaxPages > 0 || o.ImageDPI > 0 }

// limitShape describes a whole number from least up. Its message gives an example, since the unit is easily mistaken.
func limitShape(least int, unit, example string) shape[int] {
	return shape[int]{
		schema: func() *schema { return &schema{Type: types{"integer"}, Minimum: &least} },
		read: func(p *parser, into *int) {
			if p.kind != '0' {
				p.mismatch(fmt.Sprintf("a number of %s, such as %s", unit, example))
				return
			}
			p.echo()
			// Languages that hold every number as a float write 4500000.0 or 4.5e6.
			limit, err := strconv.ParseFloat(string(p.text), 64)
			if err != nil || limit != math.Trunc(limit) || limit < float64(least) {
				p.addError(fmt.Sprintf("must be a whole number of %s from %d up, such as %s", unit, least, example))
				return
			}
			*into = int(min(limit, math.MaxInt32))
		},
	}
}
