// Package filename turns any text into a name that is safe to save a file under.
package filename

import (
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// In characters. At four bytes each, they leave room for a number within the 255 bytes that file systems allow.
const maxStem, maxExtension = 55, 7

// Set hands out names that differ even where case does not count. It keeps the last number that each name was given.
type Set map[string]int

// Add returns a safe name like the one wanted, which the set has not returned before.
func (s Set) Add(wanted string) string {
	stem, extension := sanitize(wanted)
	name := stem + extension
	for key := strings.ToLower(name); s[strings.ToLower(name)] > 0; {
		s[key]++
		name = fmt.Sprintf("%s (%d)%s", stem, s[key], extension)
	}
	s[strings.ToLower(name)] = 1
	return name
}

func sanitize(wanted string) (stem, extension string) {
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '_'
		}
		return r
	}, wanted)
	// A leading dot would hide the file, or make it a tool's configuration.
	if name = strings.TrimRight(name, ". "); name == "" || name[0] == '.' {
		name = "_" + name
	}
	extension = path.Ext(name)
	stem = strings.TrimSuffix(name, extension)
	if len(name) > utf8.UTFMax*maxStem {
		return truncate(stem, maxStem), truncate(extension, maxExtension)
	}
	return stem, extension
}

func truncate(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s…", limit-1, text)
}
