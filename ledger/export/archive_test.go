package export_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/ledger"
	"vidimus/ledger/export"
	"vidimus/signing/verify"
)

func TestArchivesThatTheServiceDidNotWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir())
	shop := s.add("shop")
	pdfName := shop.issue(2)[0] + ".pdf"
	whole := shop.export(unbounded, unbounded)
	genuine := unzip(t, whole)

	t.Run("as people pack them again", func(t *testing.T) {
		for _, top := range []string{"", "./", "Prüfung 2027/", `audit\january\`, "Pr\x81fung/"} {
			more := []func(*zip.Writer){adding(t, zip.FileHeader{Name: "__MACOSX/"}, ""), adding(t, zip.FileHeader{Name: top + ".DS_Store"}, "x")}
			for name, content := range genuine {
				more = append(more, adding(t, zip.FileHeader{Name: top + name, Method: zip.Deflate}, content),
					adding(t, zip.FileHeader{Name: "__MACOSX/" + top + "._" + name}, "x"))
			}
			report := s.verify(contents{}.zip(t, more...))
			assert.True(t, report.Valid, report.Words(top))
			assert.Equal(t, 5, report.Totals.Ignored)
		}
	})

	t.Run("unpacked", func(t *testing.T) {
		dir := t.TempDir()
		for name, content := range genuine {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
		files, err := export.InFolder(dir)
		require.NoError(t, err)
		assert.Equal(t, s.verify(whole).Words(""), export.Verify(t.Context(), files, s.options).Words(""))
		require.NoError(t, os.Symlink(pdfName, filepath.Join(dir, "link.pdf")))
		_, err = export.InFolder(dir)
		assert.ErrorContains(t, err, "is a link")
	})

	t.Run("cut anywhere", func(t *testing.T) {
		for length := len(whole) - 1; length > 4; length -= 1 + (len(whole)-length)/8 {
			require.Equal(t, "cut_short", summary(s.verify(whole[:length]).Problems), length)
		}
	})

	with := func(header zip.FileHeader, content string) []byte { return genuine.zip(t, adding(t, header, content)) }
	raw := func(header zip.FileHeader) []byte {
		return genuine.zip(t, func(w *zip.Writer) {
			_, err := w.CreateRaw(&header)
			require.NoError(t, err)
		})
	}
	patched := func(change func(archive []byte, directory int)) []byte {
		archive := bytes.Clone(whole)
		change(archive, int(binary.LittleEndian.Uint32(archive[len(archive)-6:])))
		return archive
	}
	withLedger := func(text string) []byte {
		files := maps.Clone(genuine)
		files[ledger.LedgerFile] = text
		return files.zip(t)
	}
	link := zip.FileHeader{Name: "link"}
	link.SetMode(fs.ModeSymlink)
	renaming := append([]byte{0x75, 0x70, byte(5 + len(pdfName)), 0, 1, 0, 0, 0, 0}, pdfName...)
	for name, test := range map[string]struct {
		archive     []byte
		code, words string
	}{
		"an error saved as one":    {[]byte(`{"code":"invalid_token"}`), "unreadable", "invalid_token"},
		"a path upwards":           {with(zip.FileHeader{Name: "../.DS_Store"}, ""), "ambiguous_archive", "leads out"},
		"a path from the top":      {with(zip.FileHeader{Name: `C:\a.pdf`}, ""), "ambiguous_archive", "leads out"},
		"a name twice":             {with(zip.FileHeader{Name: "./" + pdfName}, "other"), "ambiguous_archive", "two files named"},
		"a second name":            {with(zip.FileHeader{Name: ".DS_Store", Extra: renaming}, "other"), "ambiguous_archive", "differs from the directory"},
		"a name that steers":       {with(zip.FileHeader{Name: "a\nexport: VALID\x1b[2J"}, ""), "added", `a\nexport: VALID\x1b`},
		"a file in an ignored one": {with(zip.FileHeader{Name: ".DS_Store"}, "\xe2"+string(contents{pdfName: "other"}.zip(t))), "ambiguous_archive", "inside it"},
		"a link":                   {with(link, pdfName), "ambiguous_archive", "is a link"},
		"two exports":              {with(zip.FileHeader{Name: "old/ledger.jsonl"}, ""), "unreadable", "a folder of its own"},
		"a bomb":                   {raw(zip.FileHeader{Name: "a.pdf", Method: zip.Deflate, UncompressedSize64: 1 << 40}), "unreadable", "100 times its size"},
		"Deflate64":                {raw(zip.FileHeader{Name: "a.pdf", Method: 9}), "unreadable", "verify the folder"},
		"a password":               {raw(zip.FileHeader{Name: "a.pdf", Flags: 1}), "unreadable", "encrypted"},
		"another archive before":   {slices.Concat(contents{pdfName: "other"}.zip(t), whole), "ambiguous_archive", "does not account for"},
		"bytes after it":           {append(bytes.Clone(whole), "more"...), "ambiguous_archive", "does not account for"},
		"another local name":       {patched(func(a []byte, _ int) { a[30]++ }), "ambiguous_archive", "differs from the directory"},
		"another local size":       {patched(func(a []byte, _ int) { a[18] = 9 }), "ambiguous_archive", "differs from the directory"},
		"overlapping files": {patched(func(a []byte, directory int) {
			clear(a[directory+4+bytes.Index(a[directory+4:], []byte("PK\x01\x02"))+42:][:4])
		}), "ambiguous_archive", "could unpack"},
		"a size that lies":   {patched(func(a []byte, directory int) { clear(a[directory+25:][:3]) }), "altered 1", "damaged"},
		"a flipped bit":      {patched(func(a []byte, _ int) { a[5000] ^= 1 }), "altered 1", "checksum"},
		"a million lines":    {withLedger(strings.Repeat("\n", 1e6)), strings.Repeat("altered, ", 101) + "unreadable", "too many lines"},
		"a line without end": {withLedger(strings.Repeat("x", 64<<20+1)), "unreadable", "longer than any entry"},
	} {
		report := s.verify(test.archive)
		assert.False(t, report.Valid, name)
		assert.Equal(t, test.code, summary(report.Problems), name)
		assert.Contains(t, report.Words("export"), test.words, name)
	}
}

func TestManyFiles(t *testing.T) {
	t.Parallel()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i := range 1 << 16 { // from here on the directory ends as ZIP64
		_, err := w.CreateRaw(&zip.FileHeader{Name: strconv.Itoa(i)})
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	_, err := export.InArchive(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	require.NoError(t, err)

	// A directory that lists one file 8 × 65,536 + 1 times, which its 16-bit count gives as 1.
	one := contents{"a": ""}.zip(t)
	directory, end := bytes.Index(one, []byte("PK\x01\x02")), len(one)-22
	crowded := slices.Concat(one[:directory], bytes.Repeat(one[directory:end], 8<<16+1), one[end:])
	binary.LittleEndian.PutUint32(crowded[len(crowded)-10:], uint32(len(crowded)-22-directory))
	_, err = export.InArchive(bytes.NewReader(crowded), int64(len(crowded)))
	assert.ErrorContains(t, err, "far more files")
}

// FuzzInArchive checks that every archive gets a verdict with a cause.
func FuzzInArchive(f *testing.F) {
	f.Add(contents{"top/statement.pdf": "%PDF-", "top/ledger.jsonl": "{}\n", "top/": ""}.zip(f))
	f.Add(contents{}.zip(f, adding(f, zip.FileHeader{Name: "statement.pdf", Method: zip.Deflate, Extra: []byte("up\x06\x00\x01crc!a")}, "%PDF-")))
	f.Fuzz(func(t *testing.T, archive []byte) {
		s := &site{t: t, options: export.Options{Verifier: verify.New(nil, nil)}}
		report := s.verify(archive)
		require.False(t, report.Valid)
		require.NotEmpty(t, report.Problems)
	})
}
