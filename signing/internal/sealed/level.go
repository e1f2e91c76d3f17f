package sealed

import "slices"

// LevelKey is the entry of a signature dictionary in which our seals name their level. All that a level adds lies outside
// the signature, so without it a file could be cut back to a lower one unnoticed.
const LevelKey = "VidimusLevel"

// checkLevel wants the file to hold what a seal of that level was made with.
func (d *Document) checkLevel(level string) *Problem {
	var lacks string
	switch {
	case level == "" || level == "B-B":
		return nil
	case d.Seal.Timestamp == nil:
		lacks = "timestamp"
	case level != "B-T" && len(d.Store.Certificates) == 0:
		lacks = "validation data"
	case level == "B-LTA" && !slices.ContainsFunc(d.Timestamps, func(stamp Timestamp) bool { return stamp.CoversStore }):
		lacks = "archive timestamp"
	default:
		return nil
	}
	return Problemf(Reduced, "the file was sealed at level %.8s, but its %s has been taken away", level, lacks)
}
