package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

var errAfterZone = errors.New("has more after its offset from UTC, which could contradict it")

// zoneSuffix is what may follow an offset. RFC 9557, Java and Temporal write a zone and a calendar in brackets; the
// calendar never changes the date before it. Go writes a zone's abbreviation and a reading of its monotonic clock.
var zoneSuffix = regexp.MustCompile(`^(?:` +
	`(?:\[!?([\w/:+-]+)\])?(?:\[!?u-ca=[\w-]+\])?|` +
	` (?:[A-Z][A-Za-z]{1,3}[A-Z]|([\w/:+-]+))(?: m=[+-]\d+\.\d+)?` +
	`)$`)

// checkZoneSuffix checks that a zone named after an offset has that offset at the instant, unless the offset is
// open. An abbreviation can mean several zones, so it is passed over.
func checkZoneSuffix(suffix string, instant time.Time, offset time.Duration, open bool) error {
	if suffix == "" {
		return nil
	}
	match := zoneSuffix.FindStringSubmatch(suffix)
	if match == nil {
		return errAfterZone
	}
	name := cmp.Or(match[1], match[2])
	if name == "" {
		return nil
	}
	zone := cmp.Or(fixedZone(name), findZone(name))
	if zone == nil {
		return fmt.Errorf("ends in %s, which is not the IANA name of a time zone", quoted(name))
	}
	local := instant.In(zone)
	if _, seconds := local.Zone(); !open && time.Duration(seconds)*time.Second != offset {
		return fmt.Errorf("has an offset that disagrees with its zone, which is at %s at that instant", local.Format("-07:00"))
	}
	return nil
}

// fixedZone reads a zone that is named by its offset, as "-03" or "GMT+01:00". It returns nil for any other.
func fixedZone(name string) *time.Location {
	s := timeScanner{rest: strings.TrimPrefix(strings.TrimPrefix(name, "UTC"), "GMT")}
	if offset := s.offset(); !s.failed && s.rest == "" {
		return time.FixedZone(name, int(offset/time.Second))
	}
	return nil
}
