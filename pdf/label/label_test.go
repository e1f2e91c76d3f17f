package label

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/language"
)

func TestNoLabelIsMissing(t *testing.T) {
	kept := regexp.MustCompile(`\{\w+\}|evidence\.json`)
	original := reflect.ValueOf(english)
	for tag := range strings.FieldsSeq("en it ru de fr es pt pl nl tr ar zh zh-Hant ja") {
		labels, ok := For(language.MustParse(tag))
		require.True(t, ok, tag)
		for field, value := range reflect.ValueOf(*labels).Fields() {
			text, source := value.String(), original.FieldByName(field.Name).String()
			assert.NotEmpty(t, text, "%s: %s", tag, field.Name)
			assert.ElementsMatch(t, kept.FindAllString(source, -1), kept.FindAllString(text, -1), "%s: %s", tag, field.Name)
			if tag != "en" && strings.Contains(source, " ") {
				assert.NotEqual(t, source, text, "%s: %s is not translated", tag, field.Name)
			}
		}
	}
}

func TestLabelsFollowTheLanguage(t *testing.T) {
	for tag, want := range map[string]*Labels{
		"en-GB": &english, "pt-BR": &portuguese, "de-CH-1996": &german, "ar-EG": &arabic,
		"zh": &chinese, "zh-CN": &chinese, "zh-Hans-HK": &chinese,
		"zh-Hant": &traditionalChinese, "zh-TW": &traditionalChinese, "zh-HK": &traditionalChinese,
	} {
		labels, ok := For(language.MustParse(tag))
		assert.True(t, ok, tag)
		assert.Same(t, want, labels, tag)
	}
}

func TestOtherLanguagesGetEnglish(t *testing.T) {
	for _, tag := range []string{"sw", "uk", "und"} {
		labels, ok := For(language.MustParse(tag))
		assert.False(t, ok, tag)
		assert.Same(t, &english, labels, tag)
	}
}
