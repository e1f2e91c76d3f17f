package typeset

import (
	"testing"
	"unicode"

	"github.com/go-text/typesetting/language"
	"github.com/stretchr/testify/assert"

	"vidimus/pdf/typeset/fonts"
)

func TestEveryScriptWithAFamilyIsDrawn(t *testing.T) {
	s, drawn := begin(t, "en"), 0
	for name, table := range unicode.Scripts {
		first := firstLetterOf(table)
		if family := fonts.ForScript(language.LookupScript(first)); family != nil {
			drawn++
			for style := range styleCount {
				symbol := firstSymbol(s, string(first), style)
				assert.True(t, symbol.From == style.faceOf(family).Outlines, name)
				assert.NotZero(t, symbol.Ink(), name)
			}
		}
	}
	assert.Empty(t, s.Warnings())
	assert.Greater(t, drawn, 140)
}

func TestAMongolianSuffixIsShapedWithItsSpace(t *testing.T) {
	s := begin(t, "mn")
	after := func(space string) *symbol {
		return symbolOf(s, s.glyphs[s.Shape("ᠮ"+space+"ᠤᠨ", Regular, 10).start+2])
	}
	assert.NotEqual(t, after(" ").Parts, after("\u202F").Parts)
}

func firstLetterOf(script *unicode.RangeTable) rune {
	for r := range rune(0x20000) {
		if unicode.Is(script, r) && unicode.In(r, unicode.Lu, unicode.Lo, unicode.So) && r != '\u2800' && !isControl(r) {
			return r
		}
	}
	return 0
}
