package signing

import "slices"

// Level is a PAdES baseline level (ETSI EN 319 142-1). Each includes those before it.
type Level string

const (
	LevelB   Level = "B-B"   // the signature
	LevelT   Level = "B-T"   // a timestamp of the signature
	LevelLT  Level = "B-LT"  // the certificates and revocation data that checking them needs
	LevelLTA Level = "B-LTA" // a timestamp of all that
)

var levels = []Level{LevelB, LevelT, LevelLT, LevelLTA}

func (l Level) includes(other Level) bool {
	return slices.Index(levels, l) >= slices.Index(levels, other)
}
