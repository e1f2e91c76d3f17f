package typeset

import (
	"strings"
	"unicode/utf8"
)

// symbolBullet is Word's usual bullet, which means nothing else wherever it stands.
const symbolBullet = "\uF0B7"

// wordBullets are the list marks that Word sets in the Symbol and Wingdings fonts. Pasted as text, they arrive as the
// font's code plus U+F000. Within a line the same codes may be Symbol's Greek letters, so only a list item's are read.
var wordBullets = map[rune]string{
	'\uF02A': "∗", '\uF02D': "−", '\uF0AE': "→", '\uF0BE': "—", '\uF0DE': "⇒", // Symbol
	'\uF046': "☞", '\uF06C': "●", '\uF06D': "❍", '\uF06E': "■", '\uF06F': "□", '\uF070': "□", // Wingdings
	'\uF071': "❑", '\uF072': "❒", '\uF073': "⬧", '\uF074': "⧫", '\uF075': "◆", '\uF076': "❖",
	'\uF077': "⬥", '\uF078': "⌧", '\uF09E': "·", '\uF09F': "•", '\uF0A0': "▪", '\uF0A1': "○",
	'\uF0A7': "▪", '\uF0AB': "★", '\uF0B2': "⟡", '\uF0D8': "➢", '\uF0E0': "→", '\uF0E8': "➔",
	'\uF0F0': "⇨", '\uF0FB': "✗", '\uF0FC': "✓", '\uF0FD': "☒", '\uF0FE': "☑",
	'\uF0A8': "◇", // a diamond in Symbol, and an empty box in Wingdings
}

const listSpaces = " \t\u00A0"

// withUnicodeBullets replaces Word's private-use bullets in a paragraph.
func withUnicodeBullets(paragraph string) string {
	item := strings.TrimLeft(paragraph, listSpaces)
	mark, size := utf8.DecodeRuneInString(item)
	if bullet, known := wordBullets[mark]; known {
		if next, _ := utf8.DecodeRuneInString(item[size:]); size == len(item) || strings.ContainsRune(listSpaces, next) {
			paragraph = paragraph[:len(paragraph)-len(item)] + bullet + item[size:]
		}
	}
	return strings.ReplaceAll(paragraph, symbolBullet, "•")
}
