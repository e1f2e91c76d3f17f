package typeset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Here < > is a first-strong isolate, and l, r, L and R before { } are the embeddings and overrides.
var toWrappers = strings.NewReplacer("l<", "\u2066", "r<", "\u2067", "<", "\u2068", ">", "\u2069",
	"l{", "\u202A", "r{", "\u202B", "L{", "\u202D", "R{", "\u202E", "}", "\u202C")

func wrapped(text string) string { return toHebrew.Replace(toWrappers.Replace(text)) }

func TestAPairThatReordersNothingHasNoCode(t *testing.T) {
	s := begin(t, "en")
	for sent, want := range map[string]string{
		"by <ann example>":      "by ann example",
		"<ann> signed <a.pdf>.": "ann signed a.pdf.",
		"l{+44 7700 900123}":    "+44 7700 900123",
		"L{1250.00}":            "1250.00",
		"<by <ann>, <>l{1}>":    "by ann, 1",
		"by <AB CD> today":      "by DC BA today",
		"<AB> signed it":        "BA signed it",
		"<ann> AB <12>":         "12 BA ann",
		"r<AB ok!>":             "!ok BA",
		"by r{AB}\u200E 12":     "by BA\u200E 12",
	} {
		assert.Equal(t, want, fromHebrew.Replace(fromLeft(s, s.Shape(wrapped(sent), Regular, 10))), sent)
	}
	assert.Equal(t, []string{"said one", "two."}, wrap(s, wrapped("said <one\r\ntwo>."), 500))
	long := strings.Repeat("word ", chunkBytes)
	assert.Equal(t, []string{long}, wrap(s, wrapped("<"+long+">"), 1e6))
	assert.Empty(t, s.Warnings())
}

func TestAWrapperThatWouldMisleadIsShown(t *testing.T) {
	s := begin(t, "en")
	for sent, want := range map[string]string{
		"invoiceR{fdp.exe}":      "invoice[U+202E]fdp.exe[U+202C]",
		"<ann> paid R{0521}":     "ann paid [U+202E]0521[U+202C]",
		"L{AB}":                  "[U+202D]AB[U+202C]",
		"to r<10 - 20>":          "to [U+2067]10 - 20[U+2069]",
		"to r<l<a>l<b>>":         "to [U+2067][U+2066]a[U+2069][U+2066]b[U+2069][U+2069]",
		"by <AB> 12":             "by [U+2068]AB[U+2069] 12",
		"AB l{+44 7700}":         "AB [U+202A]+44 7700[U+202C]",
		"by <ann":                "by [U+2068]ann",
		"by <ann}":               "by [U+2068]ann[U+202C]",
		"by ann> and <ben> too}": "by ann[U+2069] and ben too[U+202C]",
	} {
		assert.Equal(t, []string{strings.ReplaceAll(want, "AB", "אב")}, wrap(s, wrapped(sent), 500), sent)
	}
}
