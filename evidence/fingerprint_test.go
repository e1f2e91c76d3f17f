package evidence_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"vidimus/evidence"
	"vidimus/internal/testenv"
)

func fingerprint(t require.TestingT, body string) evidence.Digest {
	digest, err := evidence.Fingerprint([]byte(body))
	require.NoError(t, err, body)
	return digest
}

// Keys are bound to fingerprints for 30 days, so a new version must compute the same ones.
func TestFingerprintsNeverChange(t *testing.T) {
	for name, want := range map[string]string{
		"signing-audit": "f8ff158dc0ccd0f493fcffea623a17e8a093731bfb4cc48b01c91d0d0109134e",
		"chargeback":    "1e1cf8abd0da4938605929b064b5c4799a8cba802948201badb5146822b5500d",
	} {
		assert.Equal(t, want, fingerprint(t, string(testenv.Sample(t, name))).String())
	}
}

func TestDifferentMeaningsHaveDifferentFingerprints(t *testing.T) {
	long := strings.Repeat("x", 2000)
	seen := map[evidence.Digest]string{}
	for _, body := range []string{
		`219.9`, `219.90`, `2.199e2`, `"219.9"`, `9007199254740992`, `9007199254740993`, `0`, `-0`,
		`true`, `"true"`, `null`, `""`, `[]`, `{}`, `[[]]`, `[{}]`, `[null]`, `[1,2]`, `[2,1]`, `[12]`, `[[1],2]`, `[1,[2]]`,
		`["a","b"]`, `["ab"]`, `{"a":"b"}`, `{"b":"a"}`, `{"A":"b"}`, `{"a":null}`, `{"a":"b","a":"b"}`,
		`{"a":{"b":1},"c":2}`, `{"a":{"b":1,"c":2}}`, `"é"`, `"e\u0301"`, `"\ufffd"`, `"\ud800"`, `"\\ud800"`, "\"\xff\"",
		`"` + long + `a"`, `"` + long + `b"`, `{"` + long + `":1}`, `{"` + long + `":2}`,
		`[1,` + repeated("0", 2000) + `]`, `[2,` + repeated("0", 2000) + `]`, `[` + repeated("0", 2000) + `,1]`,
	} {
		digest := fingerprint(t, body)
		assert.NotContains(t, seen, digest, body)
		seen[digest] = body
	}
}

// tree is a JSON value.
type tree struct {
	literal string // a number, a boolean or null
	text    *string
	items   []tree
	members map[string]tree
}

func trees(depth int) *rapid.Generator[tree] {
	texts := rapid.OneOf(rapid.StringN(0, 3, -1), rapid.Map(rapid.IntRange(300, 1100), func(n int) string { return strings.Repeat("a", n) }))
	return rapid.Custom(func(t *rapid.T) tree {
		switch kind := rapid.IntRange(0, min(3, 1+2*depth)).Draw(t, "kind"); kind {
		case 0:
			return tree{literal: rapid.SampledFrom([]string{"0", "1", "1.0", "1e0", "true", "false", "null"}).Draw(t, "literal")}
		case 1:
			return tree{text: new(texts.Draw(t, "text"))}
		case 2:
			return tree{items: rapid.SliceOfN(trees(depth-1), 0, 5).Draw(t, "items")}
		}
		return tree{members: rapid.MapOfN(texts, trees(depth-1), 0, 5).Draw(t, "members")}
	})
}

// spell writes a tree. With t it picks the order, the spaces and the escapes at random; without, always the same.
func (v tree) spell(t *rapid.T) string {
	comma, escape := ",", false
	if t != nil {
		comma, escape = rapid.SampledFrom([]string{",", " ,\r\n\t"}).Draw(t, "comma"), rapid.Bool().Draw(t, "escape")
	}
	var parts []string
	switch {
	case v.literal != "":
		return v.literal
	case v.text != nil:
		return spellText(*v.text, escape)
	case v.members == nil:
		for _, item := range v.items {
			parts = append(parts, item.spell(t))
		}
		return "[" + strings.Join(parts, comma) + "]"
	}
	for _, name := range slices.Sorted(maps.Keys(v.members)) {
		parts = append(parts, spellText(name, escape)+":"+v.members[name].spell(t))
	}
	if t != nil {
		parts = rapid.Permutation(parts).Draw(t, "order")
	}
	return "{" + strings.Join(parts, comma) + "}"
}

func spellText(text string, escapeAll bool) string {
	spelled := []byte{'"'}
	for _, r := range text {
		if !escapeAll && r >= ' ' && r != '"' && r != '\\' {
			spelled = append(spelled, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			spelled = fmt.Appendf(spelled, `\u%04x`, unit)
		}
	}
	return string(spelled) + `"`
}

func TestFingerprintFollowsTheMeaningAlone(t *testing.T) {
	meanings := map[evidence.Digest]string{}
	rapid.Check(t, func(t *rapid.T) {
		value := trees(3).Draw(t, "value")
		plain, respelled := titled(`"data":`+value.spell(nil)), "\ufeff"+`{"data": `+value.spell(t)+`, "title": "\u0054"}`
		digest := fingerprint(t, plain)
		assert.Equal(t, digest, fingerprint(t, respelled))

		doc, err := evidence.Parse([]byte(respelled))
		require.NoError(t, err)
		assert.Equal(t, digest, doc.Fingerprint)
		assert.Equal(t, digest, fingerprint(t, string(doc.JSON)), "evidence.json means what was sent")

		if other, seen := meanings[digest]; seen {
			assert.Equal(t, other, plain)
		}
		meanings[digest] = plain
	})
}
