package api

import (
	"cmp"
	"fmt"
	"mime"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"vidimus/store"
)

const (
	maxNameLength = 60
	// So much of the id's random end keeps two files with one reference or title from taking each other's place.
	idEndLength = 8
)

// plainLetters spells the Latin letters that are no letter with an accent.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "Æ", "Ae", "œ", "oe", "Œ", "Oe", "ø", "o", "Ø", "O", "ł", "l", "Ł", "L", "đ", "d", "Đ", "D", "ı", "i")

// disposition names a download after its reference or its title (RFC 6266). A name beyond ASCII is given both ways,
// since curl and others read only the plain one.
func disposition(evidence *store.Evidence) string {
	stem := joinWords(cmp.Or(evidence.Reference, evidence.Title), func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	plain := joinWords(withoutAccents(stem), func(r rune) bool { return r < unicode.MaxASCII && unicode.In(r, unicode.Letter, unicode.Digit) })
	end := "-" + evidence.ID[len(evidence.ID)-idEndLength:] + ".pdf"
	header := `attachment; filename="` + plain + end + `"`
	if stem != plain {
		header += strings.TrimPrefix(mime.FormatMediaType("attachment", map[string]string{"filename": stem + end}), "attachment")
	}
	return header
}

// joinWords joins the words of a text by hyphens. Made of nothing else, a name is safe in any shell and file system.
func joinWords(text string, inWord func(rune) bool) string {
	words := strings.FieldsFunc(fmt.Sprintf("%.*s", maxNameLength, text), func(r rune) bool { return r != '_' && !inWord(r) })
	return cmp.Or(strings.Join(words, "-"), "evidence")
}

func withoutAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.String(plainLetters.Replace(text)))
}
