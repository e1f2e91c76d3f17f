package evidence

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that a machine without a zone database reads the same documents

	"golang.org/x/text/language"
)

// maxNameBytes is more than any language tag or zone name needs.
const maxNameBytes = 128

var languageShape = parsedText(schema{Examples: literals("pt-BR")}, func(text string, into *language.Tag) error {
	if len(text) <= maxNameBytes {
		if tag, err := language.Parse(strings.TrimSpace(text)); err == nil {
			*into = tag
			return nil
		}
	}
	return fmt.Errorf(`%s is not a known BCP 47 language tag, such as "en", "pt-BR" or "zh-Hant"`, quoted(text))
})

var zoneShape = parsedText(schema{Examples: literals("Europe/Rome")}, func(text string, into **time.Location) error {
	if *into = findZone(strings.TrimSpace(text)); *into == nil {
		return fmt.Errorf(`%s is not the IANA name of a time zone, such as "Europe/Rome", "America/New_York" or "UTC"`,
			quoted(text))
	}
	return nil
})

// zones remembers the zones that were found, since loading one reads a file.
var zones = struct {
	sync.RWMutex
	byName map[string]*time.Location
}{byName: map[string]*time.Location{}}

const maxRememberedZones = 1024

func findZone(name string) *time.Location {
	zones.RLock()
	zone := zones.byName[name]
	zones.RUnlock()
	if zone != nil || len(name) > maxNameBytes {
		return zone
	}
	name = strings.Clone(name) // or the zone would keep the document's other texts in memory
	if zone = loadZone(name); zone != nil {
		zones.Lock()
		defer zones.Unlock()
		if len(zones.byName) == maxRememberedZones {
			clear(zones.byName)
		}
		zones.byName[name] = zone
	}
	return zone
}

var (
	// A machine's zone folder also holds "localtime" and "right/UTC", which would mean something else on the next.
	ianaName  = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)
	wordStart = regexp.MustCompile(`(^|[/_-])[a-z]`)
)

// loadZone also finds "europe/rome" and "utc".
func loadZone(name string) *time.Location {
	capitalised := wordStart.ReplaceAllStringFunc(strings.ToLower(name), strings.ToUpper)
	for _, spelling := range []string{name, capitalised, strings.ToUpper(name)} {
		if !ianaName.MatchString(spelling) || spelling == "Local" || spelling == "Factory" {
			continue
		}
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone
		}
	}
	return nil
}
