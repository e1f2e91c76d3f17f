// Package scope names what a credential or a token may do.
package scope

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Set is any number of scopes. Its bits are stored, so they may never change.
type Set int64

// The scopes.
const (
	Issue  Set = 1 << iota // evidence calls and previews
	Read                   // results, PDFs, listings, usage, links and exports
	Erase                  // erasure
	Manage                 // holds and brands

	All = Issue | Read | Erase | Manage
)

var names = []string{"issue", "read", "erase", "manage"}

// Parse reads at least one name. Spaces separate them, as in OAuth, or commas.
func Parse(text string) (set Set, err error) {
	for _, name := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		bit := slices.Index(names, strings.ToLower(name))
		if bit < 0 {
			return 0, fmt.Errorf("%.40q is no scope; the scopes are %s", name, All)
		}
		set |= 1 << bit
	}
	if set == 0 {
		return 0, errors.New("no scope is named; the scopes are " + All.String())
	}
	return set, nil
}

// Has reports whether s holds every scope of other.
func (s Set) Has(other Set) bool { return s&other == other }

// Names lists the scopes of the set.
func (s Set) Names() (list []string) {
	for bit, name := range names {
		if s.Has(1 << bit) {
			list = append(list, name)
		}
	}
	return list
}

// String gives the names as OAuth writes them.
func (s Set) String() string { return strings.Join(s.Names(), " ") }
