package typeset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatCannotBeDrawnIsSpelledWithAWarning(t *testing.T) {
	for why, characters := range map[reason]string{
		notDrawable: "\x00\x1B\x7F\u009F\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068\u2069\u2063\u3164\uE000\uFEFF\uFFFE\U000E0041\U0010FFFF",
		noFont:      "\u0378\U00011F04\u2C2F",
	} {
		for _, r := range characters {
			s := begin(t, "en")
			assert.Equal(t, []string{fmt.Sprintf("a[%U]b[%[1]U]", r)}, wrap(s, fmt.Sprintf("a%cb%[1]c", r), 500))
			assert.Equal(t, []string{fmt.Sprintf("%U %s, and is drawn as [%[1]U]", r, why)}, s.Warnings())
		}
	}
}

func TestInvisibleCharactersAreOrdinaryText(t *testing.T) {
	s := begin(t, "en")
	for _, r := range "\u00AD\u034F\u061C\u200B\u200C\u200D\u200E\u200F\u2060\uFE0E\uFE0F\U000E0100" {
		text := "n" + string(r) + "n"
		assert.Equal(t, []string{text}, wrap(s, text, 500))
		assert.Equal(t, []string{string(r)}, wrap(s, string(r), 500))
		assert.Equal(t, s.Shape("nn", Regular, 10).Width, s.Shape(text, Regular, 10).Width, "%U", r)
	}
	assert.Empty(t, s.Warnings())
}

func TestAPileOfMarksCannotCoverOtherLines(t *testing.T) {
	s := begin(t, "en")
	assert.Equal(t, []string{"Z" + strings.Repeat("[U+0301]", 40)}, wrap(s, "Z"+strings.Repeat("\u0301", 40), 5000))
	assert.Equal(t, []string{"U+0301 is one of a pile of marks that would cover other text, and is drawn as [U+0301]"}, s.Warnings())
}

func TestDeepStacksOfRealWordsAreNoPiles(t *testing.T) {
	s := begin(t, "en")
	s.Shape("ស្ត្រី సంస్కృతి స్త్రీ ಲಕ್ಷ್ಮ್ಯಾ ಸ್ತ್ರೀ ကျွန်ုပ် လျှော့ ଉଜ୍ଜ୍ୱଳ בְּרֵאשִׁ֖ית ปั๊ม कार्त्स्न्य ﷽ \u0600١٢", Regular, 10)
	assert.Empty(t, s.Warnings())
}

func TestWarningsAreBounded(t *testing.T) {
	s := begin(t, "en")
	for r := range rune(500) {
		s.Shape(string(0xE000+r), Regular, 10)
	}
	require.Len(t, s.Warnings(), maxWarnings+1)
	assert.Equal(t, "more characters than these 20 are drawn as their codes", s.Warnings()[maxWarnings])
}

func TestAFullEncodingSubstitutesOnlyWhatIsNew(t *testing.T) {
	s := begin(t, "en")
	s.Shape("张", Regular, 10)
	for i := range maxSymbols {
		s.codes.slotOf(&symbol{key: fmt.Sprint(i)})
	}
	assert.Equal(t, []string{"张[U+4F1F] ó"}, wrap(s, "张伟 ó", 500))
	assert.Len(t, s.Warnings(), 1)
}
