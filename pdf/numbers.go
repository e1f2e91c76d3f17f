package pdf

import (
	"strings"
	"unicode"

	"vidimus/evidence"
)

// holdsNumbers reports whether a column has numbers and otherwise only blanks, and the most decimals among them.
// Amounts sent as text count as numbers.
func holdsNumbers(rows [][]evidence.Value, column int) (found bool, decimals int) {
	for _, row := range rows {
		switch value := row[column]; {
		case value.Kind == evidence.Number, value.Kind == evidence.Text && isAmount(value.Text):
			own, _ := decimalsOf(value)
			found, decimals = true, max(decimals, own)
		case value.Text != "":
			return false, 0
		}
	}
	return found, decimals
}

// decimalsOf counts the digits after the point, of a number that is plain enough to be lined up on it.
// In text a point may just as well separate thousands.
func decimalsOf(value evidence.Value) (int, bool) {
	const most = 8
	_, fraction, _ := strings.Cut(value.Text, ".")
	if value.Kind != evidence.Number || len(fraction) > most || strings.ContainsAny(value.Text, "eE") {
		return 0, false
	}
	return len(fraction), true
}

// isAmount reports whether text is like 1,250.00 or -3 % or € 12,50, rather than like 192.0.2.1.
func isAmount(text string) bool {
	const longest = 24
	number := strings.TrimFunc(text, func(r rune) bool {
		return strings.ContainsRune("+-−%", r) || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r)
	})
	if number == "" || len(number) > longest || strings.Trim(number, "0123456789.,' \u00a0\u202f") != "" {
		return false
	}
	return strings.Count(number, ".") < 2 || strings.Contains(number, ",")
}
