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
	text, idEnd := cmp.Or(evidence.Reference, evidence.Title), evidence.ID[len(evidence.ID)-idEndLength:]
	name := fileName(text, idEnd, func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	unaccented := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.String(plainLetters.Replace(name)))
	plain := fileName(strings.TrimSuffix(unaccented, idEnd+".pdf"), idEnd, func(r rune) bool { return r < unicode.MaxASCII && unicode.In(r, unicode.Letter, unicode.Digit) })
	header := `attachment; filename="` + plain + `"`
	if name != plain {
		header += strings.TrimPrefix(mime.FormatMediaType("attachment", map[string]string{"filename": name}), "attachment")
	}
	return header
}

// fileName joins the words of a text by hyphens. Made of nothing else, a name is safe in any shell and file system.
func fileName(text, idEnd string, inWord func(rune) bool) string {
	words := strings.FieldsFunc(fmt.Sprintf("%.*s", maxNameLength, text), func(r rune) bool { return r != '_' && !inWord(r) })
	if len(words) == 0 {
		words = []string{"evidence"}
	}
	return strings.Join(append(words, idEnd), "-") + ".pdf"
}
