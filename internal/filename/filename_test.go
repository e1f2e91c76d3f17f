package filename_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"vidimus/internal/filename"
)

func TestFileNamesAreSafeAndUnique(t *testing.T) {
	taken := filename.Set{}
	for _, c := range [][2]string{
		{"evidence.json", "evidence.json"},
		{"Evidence.JSON", "Evidence (2).JSON"},
		{"evidence (3).json", "evidence (3).json"},
		{"evidence.json", "evidence (4).json"},
		{"../../etc/passwd", "_.._.._etc_passwd"},
		{"..", "_"},
		{".bashrc", "_.bashrc"},
		{"photo\u202egpj.exe", "photo_gpj.exe"},
		{"счёт.pdf", "счёт.pdf"},
		{strings.Repeat("x", 300) + ".csv", strings.Repeat("x", 54) + "….csv"},
	} {
		assert.Equal(t, c[1], taken.Add(c[0]))
	}
}

func TestAnyTextGivesOneVisibleFileInTheFolder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		taken, wanted := filename.Set{}, strings.Repeat(rapid.String().Draw(t, "text"), rapid.IntRange(1, 80).Draw(t, "times"))
		first, second := taken.Add(wanted), taken.Add(wanted)
		assert.NotEqual(t, first, second)
		assert.Equal(t, filepath.Base(first), first)
		assert.NotEqual(t, byte('.'), first[0])
		assert.LessOrEqual(t, len(second), 255)
	})
}
