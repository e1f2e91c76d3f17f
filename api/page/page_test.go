package page

import (
	"maps"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/language"

	"vidimus/pdf/label"
)

func TestNoLanguageLacksAText(t *testing.T) {
	english, blank := translationFor().texts, regexp.MustCompile(`\{\w+\}`)
	for _, translation := range translations() {
		assert.ElementsMatch(t, slices.Collect(maps.Keys(english)), slices.Collect(maps.Keys(translation.texts)), translation.Tag)
		for key, text := range translation.texts {
			assert.NotEmpty(t, text, "%s %s", translation.Tag, key)
			assert.ElementsMatch(t, blank.FindAllString(english[key], -1), blank.FindAllString(text, -1), "%s %s", translation.Tag, key)
			assert.True(t, translation.Tag == "en" || text != english[key], "%s %s is in English", translation.Tag, key)
		}
	}
}

func TestThePageSpeaksEveryLanguageOfThePDF(t *testing.T) {
	spoken := map[*translation]bool{}
	for _, base := range append(language.Supported.BaseLanguages(), language.MustParseBase("en")) {
		for _, tag := range []string{base.String(), base.String() + "-Hant"} {
			if labels, known := label.For(language.Make(tag)); known {
				assert.Same(t, labels, translationFor(tag).Labels, tag)
				spoken[translationFor(tag)] = true
			}
		}
	}
	assert.Len(t, spoken, len(translations()))
}

func TestTheReadersLanguageIsChosen(t *testing.T) {
	for accepted, want := range map[string]string{
		"": "en", "*": "en", "sv": "en", "; nonsense": "en", "de-CH": "de", "sv, fr;q=0.5, en;q=0.4": "fr", "it;q=0.1, PT-br": "pt",
		"de;q=0": "en", "zh-CN": "zh", "zh-TW": "zh-Hant", "uk": "en",
	} {
		assert.Equal(t, want, translationFor("", accepted).Tag, accepted)
	}
	assert.Equal(t, "ar", translationFor("ar", "de").Tag)
	assert.Equal(t, "de", translationFor("<b>", "de").Tag)
}

func TestEveryFindingIsDrawnInEveryLanguage(t *testing.T) {
	var results []Result
	for _, finding := range []Finding{Welcome, Record, NoRecord, Match, OtherMatch, Additions, NoMatch, Empty, NotPDF,
		NoFile, TooLarge, Incomplete, Wait, Unavailable, NoPage, LinkEnded, LinkErased} {
		results = append(results, Result{Finding: finding, SHA256: "00", SealedAt: time.Now(), Sealer: "Seal", ID: "id", Erased: true})
	}
	for _, translation := range translations() {
		html, err := Visit{Lang: translation.Tag, ID: "id"}.Verdicts(results)
		require.NoError(t, err)
		assert.NotRegexp(t, `\{[a-z]+\}`, string(html))
	}
}

func TestNothingIsSaidOfWhatAnEarlierFormatDidNotRecord(t *testing.T) {
	earlier := Result{Finding: Match, SHA256: "00", SealedAt: time.Now(), ID: "id", Submitter: "Acme"}
	html, err := Visit{}.Verdicts([]Result{earlier})
	require.NoError(t, err)
	assert.Contains(t, string(html), "Acme")
	assert.NotContains(t, string(html), "Sealed by")
	assert.NotContains(t, string(html), "Submitted pages")
}
