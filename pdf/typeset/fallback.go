package typeset

import (
	"slices"

	"github.com/go-text/typesetting/language"
	tags "golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"vidimus/pdf/typeset/fonts"
)

// locale is what a document's language decides.
type locale struct {
	tag      string
	language language.Language
	han      []*fonts.Family // best first
	eastern  bool            // whether the language itself chose them
}

var (
	simplifiedFirst  = []*fonts.Family{fonts.Simplified, fonts.Japanese, fonts.Korean, fonts.Traditional}
	traditionalFirst = []*fonts.Family{fonts.Traditional, fonts.Simplified, fonts.Japanese, fonts.Korean}
	japaneseFirst    = []*fonts.Family{fonts.Japanese, fonts.Simplified, fonts.Korean, fonts.Traditional}
	koreanFirst      = []*fonts.Family{fonts.Korean, fonts.Japanese, fonts.Simplified, fonts.Traditional}

	hanByScript = map[string][]*fonts.Family{
		"Hans": simplifiedFirst, "Hant": traditionalFirst, "Jpan": japaneseFirst, "Kore": koreanFirst,
	}
)

func newLocale(tag string) locale {
	parsed := tags.Make(tag)
	base, _ := parsed.Base()
	script, _ := parsed.Script()
	han, eastern := hanByScript[script.String()]
	if !eastern {
		han = simplifiedFirst
	}
	return locale{tag: tag, language: language.NewLanguage(base.String()), han: han, eastern: eastern}
}

// hanFor picks the forms of Han characters: the language's, or else those that kana or hangul among them suggest.
func (l locale) hanFor(runes []rune) []*fonts.Family {
	if l.eastern {
		return l.han
	}
	for _, r := range runes {
		switch {
		case r >= 'ぁ' && r <= 'ヺ':
			return japaneseFirst
		case r >= '가' && r <= '힣':
			return koreanFirst
		}
	}
	return l.han
}

// familyFinder chooses typefaces for one chunk.
type familyFinder struct {
	style Style
	han   []*fonts.Family
	added []*fonts.Family
}

// find returns the best family that can draw a whole grapheme, or nil. previous drew the one before, or is nil.
func (f familyFinder) find(grapheme []rune, script language.Script, previous *fonts.Family) *fonts.Family {
	var room [48]*fonts.Family
	for _, family := range f.appendCandidates(room[:0], grapheme, script, previous) {
		if family != nil && covers(f.style.faceOf(family), grapheme) {
			return family
		}
	}
	return nil
}

// appendCandidates lists no more families than could help, the likeliest first, since looking at one unpacks it.
func (f familyFinder) appendCandidates(list []*fonts.Family, grapheme []rune, script language.Script, previous *fonts.Family) []*fonts.Family {
	main := f.style.mainFamily()
	if looksLikeEmoji(grapheme) {
		list = append(list, fonts.Emoji)
	}
	switch first := grapheme[0]; {
	case isInvisible(first):
		return append(list, previous, main)
	case first == '\u202F' && previous == fonts.ForScript(language.Mongolian): // which shapes the suffix after it
		list = append(list, previous)
	case script == language.Hangul:
		list = append(list, fonts.Korean)
	case isEastAsian(first, script):
		list = append(list, f.han...)
	case script.Strong() && script != language.Latin && script != language.Greek:
		list = append(list, fonts.ForScript(script))
	default:
		list = append(append(list, main, fonts.Sans, previous), fonts.Symbols...)
		return append(append(append(list, f.added...), fonts.Scripts...), f.han...)
	}
	return append(append(list, main, fonts.Sans), f.added...)
}

func isEastAsian(r rune, script language.Script) bool {
	return script == language.Han || script == language.Hiragana || script == language.Katakana ||
		r >= '\u2E80' && r <= '\u33FF' || r >= '\uFF00' && r <= '\uFFEF'
}

func looksLikeEmoji(grapheme []rune) bool {
	const emojiStyle, keycap = '\uFE0F', '\u20E3'
	return grapheme[0] >= 0x1F000 && grapheme[0] <= 0x1FAFF ||
		len(grapheme) > 1 && (grapheme[1] == emojiStyle || grapheme[1] == keycap || grapheme[1] >= 0x1F3FB && grapheme[1] <= 0x1F3FF)
}

// covers also tries the composed form, as the shaper will: macOS spells hangul in file names by its parts.
func covers(face *fonts.Face, grapheme []rune) bool {
	lacks := func(r rune) bool { return !face.Has(r) && !isInvisible(r) && !isTag(r) }
	return !slices.ContainsFunc(grapheme, lacks) ||
		len(grapheme) > 1 && !slices.ContainsFunc([]rune(norm.NFC.String(string(grapheme))), lacks)
}
