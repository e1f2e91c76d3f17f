package typeset

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/goregular"

	"vidimus/pdf/typeset/fonts"
)

func firstSymbol(s *Session, text string, style Style) *symbol {
	start := s.Shape(text, style, 10).start
	return symbolOf(s, s.glyphs[start])
}

func TestLanguagePicksTheHanForms(t *testing.T) {
	for _, test := range []struct {
		language, text string
		want           *fonts.Family
	}{
		{"zh", "直", fonts.Simplified}, {"zh-TW", "直", fonts.Traditional}, {"zh-Hant", "直", fonts.Traditional},
		{"zh-HK", "直", fonts.Traditional}, {"ja-JP", "直", fonts.Japanese}, {"ko", "直", fonts.Korean},
		{"zh", "直す", fonts.Simplified}, {"ja", "张", fonts.Simplified}, {"zh", "𠮷", fonts.Japanese},
		{"en", "直", fonts.Simplified}, {"en", "直す", fonts.Japanese}, {"en", "直 김", fonts.Korean}, {"", "直", fonts.Simplified},
	} {
		got := firstSymbol(begin(t, test.language), test.text, Regular)
		assert.True(t, got.From == test.want.Regular().Outlines, "%s in %q", test.text, test.language)
	}
}

func TestLanguagePicksLocalForms(t *testing.T) {
	assert.NotEqual(t, firstSymbol(begin(t, "hi"), "ल", Regular).Parts, firstSymbol(begin(t, "mr"), "ल", Regular).Parts)
}

func TestArabicLettersJoin(t *testing.T) {
	s := begin(t, "ar")
	alone, initial := firstSymbol(s, "ع", Regular), firstSymbol(s, "عب", Regular)
	assert.NotEqual(t, alone.Parts[0].ID, initial.Parts[0].ID)
	assert.Equal(t, alone.Parts[0].ID, firstSymbol(s, "ع\u200Cب", Regular).Parts[0].ID)
	assert.Equal(t, initial.Parts[0].ID, firstSymbol(s, "ع\u200D", Regular).Parts[0].ID)
}

func TestAnEmojiSequenceIsOnePicture(t *testing.T) {
	s := begin(t, "en")
	for _, emoji := range []string{"👩\u200D👩\u200D👧", "🇮🇹", "1\uFE0F\u20E3", "❤\uFE0F", "🧑🏽\u200D⚖\uFE0F"} {
		assert.Equal(t, s.Shape("👍", Regular, 10).Width, s.Shape(emoji, Regular, 10).Width, emoji)
		assert.Len(t, firstSymbol(s, emoji, Regular).Parts, 1, emoji)
	}
}

// rareLetter, a late addition to Glagolitic, is in no built-in font.
const rareLetter = "\u2C2F"

// remapped returns a font whose only character is rareLetter, drawn by its fourth glyph.
func remapped(t *testing.T, original []byte, change func(tag string, content []byte)) []byte {
	t.Helper()
	file, err := ot.NewLoader(bytes.NewReader(original))
	require.NoError(t, err)
	var tables []ot.Table
	for _, tag := range file.Tables() {
		content, err := file.RawTable(tag)
		require.NoError(t, err)
		if tag.String() == "cmap" {
			content, err = binary.Append(nil, binary.BigEndian, []uint16{0, 1, 3, 1, 0, 12, 6, 12, 0, 0x2C2F, 1, 4})
			require.NoError(t, err)
		}
		if change != nil {
			change(tag.String(), content)
		}
		tables = append(tables, ot.Table{Tag: tag, Content: content})
	}
	return ot.WriteTTF(tables)
}

func folderOf(t *testing.T, files map[string][]byte) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	return folder
}

func TestAFontFolderAddsCharacters(t *testing.T) {
	s := begin(t, "en", folderOf(t, map[string][]byte{
		"a-italic.ttf": remapped(t, goitalic.TTF, nil), "b/bold.TTF": remapped(t, gobold.TTF, nil),
		"c-regular.ttf": remapped(t, goregular.TTF, nil), "._c-regular.ttf": {0}, "OFL.txt": {0},
	}))
	upright := begin(t, "en", folderOf(t, map[string][]byte{"regular.ttf": remapped(t, goregular.TTF, nil)}))
	regular, bold := firstSymbol(s, rareLetter, Regular), firstSymbol(s, rareLetter, Bold)
	assert.Equal(t, firstSymbol(upright, rareLetter, Regular).Ink(), regular.Ink())
	assert.True(t, regular.From != bold.From)
	assert.Len(t, firstSymbol(upright, rareLetter, Bold).Parts, len(emboldenOffsets))
	assert.Equal(t, []string{"ka " + rareLetter}, copyOut(t, writePage(t, s, Regular, "ka "+rareLetter)))
	assert.Empty(t, s.Warnings())
}

func TestAFontFolderTakesPostScriptOutlines(t *testing.T) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "golang.org/x/image").Output()
	require.NoError(t, err)
	font, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "font", "testdata", "CFFTest.otf"))
	require.NoError(t, err)
	s := begin(t, "en", folderOf(t, map[string][]byte{"cff.otf": remapped(t, font, nil)}))
	assert.NotZero(t, firstSymbol(s, rareLetter, Regular).Ink())
	assert.Equal(t, []string{"ka " + rareLetter}, copyOut(t, writePage(t, s, Regular, "ka "+rareLetter)))
}

func TestAnUnusableFontFolderIsRefusedWithTheCause(t *testing.T) {
	spoiled := func(table string, at int, value byte) string {
		return folderOf(t, map[string][]byte{"font.ttf": remapped(t, goregular.TTF, func(tag string, content []byte) {
			if tag == table {
				content[at] = value
			}
		})})
	}
	for cause, folder := range map[string]string{
		"no such file or directory":              filepath.Join(t.TempDir(), "absent"),
		"holds no font":                          t.TempDir(),
		"cannot use notes.ttf":                   folderOf(t, map[string][]byte{"notes.ttf": []byte("not a font")}),
		"cannot use font.ttf: its licence flags": spoiled("OS/2", 9, 2),
		"is damaged":                             spoiled("loca", 20, 0xFF),
	} {
		_, err := NewLibrary(folder)
		assert.ErrorContains(t, err, cause)
		assert.ErrorContains(t, err, folder)
	}
}
