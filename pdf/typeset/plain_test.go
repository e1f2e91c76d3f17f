package typeset

import (
	"slices"
	"testing"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With TestEveryPlainPairIsSetAsByTheShaper, this proves that all plain text comes out as the shaper would set it.
func TestNoRuleSpansMoreThanTwoPlainLetters(t *testing.T) {
	for style := range styleCount {
		a := alphabets[style]()
		var plain []tables.GlyphID
		for _, r := range lettersOf(a) {
			plain = append(plain, a.symbols[a.letterOf(r)].Parts[0].ID)
		}
		excludesPlain := func(coverage tables.Coverage) bool {
			return !slices.ContainsFunc(plain, func(id tables.GlyphID) bool { _, covered := coverage.Index(id); return covered })
		}
		isOther := func(id tables.GlyphID) bool { return !slices.Contains(plain, id) }
		needsOther := func(rule tables.ChainedSequenceContextFormat3) bool {
			return slices.ContainsFunc(slices.Concat(rule.BacktrackCoverages, rule.InputCoverages, rule.LookaheadCoverages), excludesPlain)
		}

		for _, index := range activeLookups(a.face.Shaping.GSUB.Layout) {
			for _, subtable := range a.face.Shaping.GSUB.Lookups[index].Subtables {
				switch rule := subtable.(type) {
				case tables.ChainedContextualSubs:
					assert.True(t, needsOther(tables.ChainedSequenceContextFormat3(rule.Data.(tables.ChainedContextualSubs3))))
				case tables.LigatureSubs:
					for _, id := range plain {
						if set, covered := rule.Coverage.Index(id); covered {
							for _, ligature := range rule.LigatureSets[set].Ligatures {
								assert.True(t, slices.ContainsFunc(ligature.ComponentGlyphIDs, isOther))
							}
						}
					}
				default:
					assert.True(t, excludesPlain(rule.Cov()), "style %d: %T", style, rule)
				}
			}
		}
		for _, index := range activeLookups(a.face.Shaping.GPOS.Layout) {
			for _, subtable := range a.face.Shaping.GPOS.Lookups[index].Subtables {
				switch rule := subtable.(type) {
				case tables.ChainedContextualPos:
					assert.True(t, needsOther(tables.ChainedSequenceContextFormat3(rule.Data.(tables.ChainedContextualPos3))))
				case tables.PairPos:
					// A pair that moves its second letter would take it from the next pair.
					if pairs, listed := rule.Data.(tables.PairPosData1); listed {
						assert.Zero(t, pairs.ValueFormat2)
					} else {
						assert.Zero(t, rule.Data.(tables.PairPosData2).ValueFormat2)
					}
				default:
					assert.True(t, excludesPlain(rule.Cov()), "style %d: %T", style, rule)
				}
			}
		}
	}
}

// activeLookups lists the lookups that HarfBuzz applies to Latin in no particular language, ligatures apart.
func activeLookups(layout font.Layout) []uint16 {
	automatic := []string{"rvrn", "ltra", "ltrm", "rand", "abvm", "blwm", "ccmp", "locl", "mark", "mkmk", "rlig", "calt", "clig", "curs", "dist", "kern", "rclt"}
	var lookups []uint16
	script := layout.Scripts[layout.FindScript(ot.MustNewTag("latn"))]
	for _, index := range script.DefaultLangSys.FeatureIndices {
		if feature := layout.Features[index]; slices.Contains(automatic, feature.Tag.String()) {
			lookups = append(lookups, feature.LookupListIndices...)
		}
	}
	return lookups
}

func lettersOf(a *alphabet) []rune {
	return slices.DeleteFunc(slices.Clone(a.runes[:]), func(r rune) bool { return r == 0 })
}

func TestPlainTextWrapsOnlyWhereUnicodeAllows(t *testing.T) {
	s, random := begin(t, "en"), newRandom()
	all, usual := lettersOf(alphabets[Regular]()), []rune("ab1 ab1  -–—/.,:(«»)\"'%$“”\u00A0")
	for range 3000 {
		text := make([]rune, 12)
		for i := range text {
			text[i] = pick(random, usual)
			if random.IntN(8) == 0 {
				text[i] = pick(random, all)
			}
		}
		mark := s.Mark()
		require.True(t, s.appendPlain(string(text), Regular))
		s.chunk.analyse(string(text), false)
		for i, g := range s.glyphs[mark:] {
			if g.flags&wrapsBefore != 0 && !s.chunk.characters[i].wrapsBefore {
				t.Fatalf("wraps between %q and %q", string(text[:i]), string(text[i:]))
			}
		}
		s.Release(mark)
	}
}

func TestDigitsAreTabular(t *testing.T) {
	s := begin(t, "en")
	for style := range styleCount {
		assert.Equal(t, s.Shape("1,171.11", style, 9).Width, s.Shape("8,049.56", style, 9).Width)
	}
}
