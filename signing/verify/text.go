package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"vidimus/signing"
	"vidimus/signing/internal/sealed"
)

var levelDescriptions = map[signing.Level]string{
	"":               "a plain PDF signature, not PAdES",
	signing.LevelB:   "PAdES B-B: a signature",
	signing.LevelT:   "PAdES B-T: a signature and its timestamp",
	signing.LevelLT:  "PAdES B-LT: a signature, its timestamp, and the data to check both offline",
	signing.LevelLTA: "PAdES B-LTA: a signature and the data to check it offline, under an archive timestamp",
}

// Words gives the report in plain words, under the file's name.
func (r Report) Words(name string) string {
	var b strings.Builder
	line := func(label, format string, args ...any) {
		b.WriteString(Line(label, fmt.Sprintf(format, args...)))
	}
	fmt.Fprintf(&b, "%s: %s\n", printable(name), r.verdict())
	for _, problem := range r.Problems {
		line("Problem", "%s", problem.Detail)
	}
	if !r.Intact {
		return b.String()
	}
	switch {
	case r.Whole:
		line("Content", "intact and whole: unchanged since it was sealed")
	case r.Problems[0].Code == sealed.Unsupported:
		line("Content", "the sealed part is intact, but not all that was added to it could be checked")
	default:
		line("Content", "the sealed part is intact, but the file is not whole: a viewer may show something else")
	}
	if r.Trusted {
		line("Sealed by", "%q, trusted through %q", r.Signer.Name, r.Signer.Root)
	} else {
		line("Sealed by", "someone named %q, NOT trusted", r.Signer.Name)
	}
	switch {
	case r.Clock == TimestampClock:
		line("When", "by %s, on the clock of a trusted timestamp", when(r.SealedAt))
	case !r.SealedAt.IsZero():
		line("When", "%s, on the signer's own clock", when(r.SealedAt))
	}
	for _, stamp := range r.Timestamps {
		trust := fmt.Sprintf("trusted through %q; its certificate is valid until %s", stamp.Authority.Root, stamp.Authority.NotAfter.Format(time.DateOnly))
		if !stamp.Trusted {
			trust = "not relied on: " + stamp.Doubt
		}
		line("Timestamp", "%s from %q, %s", when(stamp.Time), stamp.Authority.Name, trust)
	}
	line("Level", "%s", levelDescriptions[r.Level])
	if r.Signer.Root != "" {
		line("Revocation", "%s", r.Revocation.describe())
	}
	return b.String() + r.words()
}

func (r Report) verdict() string {
	switch {
	case r.Valid:
		return "VALID"
	case slices.ContainsFunc(r.Problems, func(p *Problem) bool { return p.Code != sealed.Unsupported }):
		return "NOT VALID"
	}
	return "UNSUPPORTED"
}

// Line sets one more finding as Words does.
func Line(label, text string) string { return fmt.Sprintf("  %-11s %s\n", label, printable(text)) }

func (r Revocation) describe() string {
	return cmp.Or(map[Status]string{
		Good:         "not revoked, as of " + when(r.At),
		Revoked:      "revoked at " + when(r.At),
		RevokedLater: "revoked at " + when(r.At) + ", after the seal was made",
		Unpublished:  "its issuer publishes none",
	}[r.Status], "unknown: the file holds no revocation data for that time")
}

func when(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05 UTC") }

// printable keeps text from a file from starting a line of its own, or steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
