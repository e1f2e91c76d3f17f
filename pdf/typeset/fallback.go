package typeset

import (
	"iter"
	"slices"
	"unicode"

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

// faceFinder chooses faces for one passage.
type faceFinder struct {
	style Style
	han   []*fonts.Family
	added []*fonts.Family
}

// find returns the best face that can draw a whole grapheme, or nil. previous is the face of the one before, or nil.
func (f faceFinder) find(grapheme []rune, script language.Script, previous *fonts.Face) *fonts.Face {
	for face := range f.candidates(grapheme, script, previous) {
		if face != nil && covers(face, grapheme) {
			return face
		}
	}
	return nil
}

// candidates yields faces from the likeliest on, since looking at one unpacks it.
func (f faceFinder) candidates(grapheme []rune, script language.Script, previous *fonts.Face) iter.Seq[*fonts.Face] {
	return func(yield func(*fonts.Face) bool) {
		try := func(families ...*fonts.Family) bool {
			return !slices.ContainsFunc(families, func(family *fonts.Family) bool { return !yield(f.style.faceOf(family)) })
		}
		main := func() bool { return yield(f.style.mainFace()) && try(fonts.Sans) }
		scripts := func(only language.Script) bool {
			for _, entry := range fonts.Scripts {
				if (only == 0 || entry.Script == only) && !try(entry.Family) {
					return false
				}
			}
			return true
		}
		switch first := grapheme[0]; {
		case isInvisible(first):
			_ = yield(previous) && main()
		case looksLikeEmoji(grapheme) && !try(fonts.Emoji):
		case script == language.Hangul:
			_ = try(fonts.Korean) && try(f.added...)
		case isEastAsian(first, script):
			_ = try(f.han...) && main() && try(f.added...)
		case script.Strong() && script != language.Latin && script != language.Greek:
			_ = scripts(script) && main() && try(f.added...)
		default:
			_ = main() && yield(previous) && try(fonts.Symbols...) && try(f.added...) && scripts(0) && try(f.han...)
		}
	}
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
	lacks := func(r rune) bool { return !face.Has(r) && !isInvisible(r) && !unicode.Is(unicode.Cf, r) }
	return !slices.ContainsFunc(grapheme, lacks) ||
		len(grapheme) > 1 && !slices.ContainsFunc([]rune(norm.NFC.String(string(grapheme))), lacks)
}
