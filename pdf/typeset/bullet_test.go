package typeset

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWordsBulletsAreDrawnAsBullets(t *testing.T) {
	s := begin(t, "en")
	assert.Equal(t, []string{"•\tprice", "  ▪ date", "➢\tannex", "✓", "then • one •two"},
		wrap(s, "\uF0B7\tprice\r\n  \uF0A7 date\n\uF0D8\tannex\n\uF0FC\nthen \uF0B7 one \uF0B7two", 500))
	for mark, bullet := range wordBullets {
		assert.Equal(t, []string{bullet + "\titem"}, wrap(s, string(mark)+"\titem", 500))
	}
	assert.Empty(t, s.Warnings())
}

func TestSymbolsGreekLettersAreNoBullets(t *testing.T) {
	assert.Equal(t, []string{"5 [U+F06D] g", "[U+F06D]g", "[U+F061] a"}, wrap(begin(t, "en"), "5 \uF06D g\n\uF06Dg\n\uF061 a", 500))
}
