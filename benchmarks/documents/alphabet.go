package documents

import (
	"math/rand/v2"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/go-text/typesetting/language"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// alphabet is what may stand in a character's place. A character that is listed more often is drawn more often.
type alphabet []rune

func (a alphabet) draw(random *rand.Rand) rune { return a[random.IntN(len(a))] }

var (
	digits    = alphabet("0123456789")
	hexDigits = alphabet("0123456789abcdef")
	commonHan = firstLevelOfGB2312()
)

// firstLevelOfGB2312 returns the 3,755 Chinese characters of everyday use, sorted.
func firstLevelOfGB2312() alphabet {
	var codes []byte
	for n := range 3755 {
		codes = append(codes, byte(0xB0+n/94), byte(0xA1+n%94))
	}
	text, _ := simplifiedchinese.GBK.NewDecoder().Bytes(codes) // this decoder replaces what it does not know
	return slices.Sorted(slices.Values(alphabet(string(text))))
}

// alphabets gathers a document's own letters by kind. Words drawn from them keep its scripts, its frequencies of
// letters and so its widths, and its size in bytes.
type alphabets map[letterKind]*alphabet

type letterKind struct {
	script  language.Script
	capital bool
	bytes   int
}

// of notes one use of a character, and returns its alphabet, which is whole once the document has been read.
func (all alphabets) of(r rune) *alphabet {
	if '0' <= r && r <= '9' {
		return &digits
	}
	if _, common := slices.BinarySearch(commonHan, r); common {
		return &commonHan
	}
	if unicode.IsMark(r) {
		return &alphabet{r}
	}
	kind := letterKind{language.LookupScript(r), unicode.IsUpper(r), utf8.RuneLen(r)}
	if all[kind] == nil {
		all[kind] = &alphabet{}
	}
	*all[kind] = append(*all[kind], r)
	return all[kind]
}
