package evidence

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// The limits of a document's tags.
const (
	MaxTags     = 50
	MaxTagBytes = 200
)

// Record is what the service is to do with the evidence. It is never in the PDF.
type Record struct {
	Tags                  []string // each once, in the order sent
	KeepUntil, EraseAfter time.Time
}

var recordShape = withheld((&object[Record]{
	noun: "the record",
	members: []member[Record]{
		optional("tags", listOf(tagShape, countTag), func(r *Record) *[]string { return &r.Tags },
			"Up to 50 texts of up to 200 bytes, such as person:4711, to find the evidence by. Erasure removes them."),
		optional("keep_until", instantShape, func(r *Record) *time.Time { return &r.KeepUntil },
			"A time before which the evidence cannot be erased."),
		optional("erase_after", instantShape, func(r *Record) *time.Time { return &r.EraseAfter },
			"A time after which the service erases it, unless it is kept or held."),
	},
	check: func(_ *parser, record *Record, _ givenMembers) {
		var distinct []string
		for _, tag := range record.Tags {
			if !slices.Contains(distinct, tag) {
				distinct = append(distinct, tag)
			}
		}
		record.Tags = distinct
	},
}).shape())

// withheld describes a value that is read as usual, but is left out of evidence.json with its member's name.
func withheld[T any](s shape[T]) shape[T] {
	s.withheld = true
	return s
}

// CleanTag returns a tag as it is kept and looked for. A space at either end would hide it from a search for erasure.
func CleanTag(text string) (string, error) {
	switch tag := strings.TrimSpace(text); {
	case tag == "":
		return "", errors.New("is blank; a tag must hold some text")
	case len(tag) > MaxTagBytes:
		return "", fmt.Errorf("has %d bytes, and the limit for a tag is %d", len(tag), MaxTagBytes)
	default:
		return norm.NFC.String(tag), nil
	}
}

var tagShape = parsedText(schema{MinLength: 1, Examples: literals("person:4711")}, func(text string, into *string) (err error) {
	*into, err = CleanTag(strings.Clone(text)) // it outlives the document
	return err
})

func countTag(_ *parser, n int) string {
	if n > MaxTags {
		return "passes the limit of 50 tags"
	}
	return ""
}

// The times that a record can hold, whose zero and negative times stand for none, and that RFC 3339 can print.
var firstInstant, lastInstant = time.Unix(1, 0).UTC(), time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)

// instantShape is a time to the microsecond, rounded up so that nothing is erased early.
var instantShape = shape[time.Time]{schema: timeShape.schema, read: func(p *parser, into *time.Time) {
	var sent Time
	timeShape.read(p, &sent)
	fraction, _ := time.ParseDuration("0." + sent.Fraction + "s")
	switch *into = sent.Second.UTC().Add(fraction + time.Microsecond - 1).Truncate(time.Microsecond); {
	case into.Before(firstInstant):
		*into = firstInstant
	case into.After(lastInstant):
		*into = lastInstant
	}
}}
