package archive

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFileNamesAreSafeAndUnique(t *testing.T) {
	taken := fileNames{}
	for _, c := range [][2]string{
		{"evidence.json", "evidence.json"},
		{"Evidence.JSON", "Evidence (2).JSON"},
		{"evidence (3).json", "evidence (3).json"},
		{"evidence.json", "evidence (4).json"},
		{"../../etc/passwd", ".._.._etc_passwd"},
		{"..", "_"},
		{"photo\u202egpj.exe", "photo_gpj.exe"},
		{"счёт.pdf", "счёт.pdf"},
		{strings.Repeat("x", 300) + ".csv", strings.Repeat("x", 54) + "….csv"},
	} {
		assert.Equal(t, c[1], taken.claim(c[0]))
	}
}

func TestSubtypeIsAlwaysAPlainMediaType(t *testing.T) {
	for mediaType, want := range map[string]string{
		"text/CSV; charset=utf-8": "text#2Fcsv",
		"image/svg+xml":           "image#2Fsvg+xml",
		"":                        "application#2Foctet-stream",
		"a/b%c":                   "application#2Foctet-stream",
	} {
		assert.Equal(t, want, subtype(mediaType))
	}
}
