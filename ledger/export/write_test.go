package export_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/client"
	"vidimus/ledger"
	"vidimus/ledger/export"
	"vidimus/service/servicetest"
	"vidimus/store"
)

// interrupted is an archive during whose first write something happens.
type interrupted struct {
	bytes.Buffer
	meanwhile func()
}

func (w *interrupted) Write(p []byte) (int, error) {
	if w.Len() == 0 {
		w.meanwhile()
	}
	return w.Buffer.Write(p)
}

func TestWhatHappensDuringAnExport(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	s := newSite(t, data)
	seal := sealingWith(t, servicetest.Runner(t, data))

	t.Run("erasures are listed, and new evidence is not", func(t *testing.T) {
		shop := s.add("shop")
		ids := shop.issue(12)
		archive := &interrupted{meanwhile: func() {
			require.NoError(t, errors.Join(shop.Erase(t.Context(), ids[0]), shop.Erase(t.Context(), ids[11])))
			shop.issue(1)
		}}
		require.NoError(t, shop.write(archive, seal))
		files, report := unzip(t, archive.Bytes()), s.verify(archive.Bytes())
		require.True(t, report.Valid, report.Words("export"))
		assert.Equal(t, export.Totals{Entries: 12, Valid: 10, Erased: 2}, report.Totals)
		assert.NotContains(t, files.lines()[0]+files.lines()[11], "day-")
		assert.NotContains(t, files, ids[11]+".pdf")
		assert.Contains(t, report.Words("export"), "its PDF is still here")

		files[ids[0]+".pdf"] += "\n"
		assert.Equal(t, "altered 1", summary(s.verify(files.zip(t)).Problems))
		delete(files, ids[0]+".pdf")
		report = s.verify(files.zip(t))
		assert.True(t, report.Valid, "its holder may honour the erasure")
		assert.NotContains(t, report.Words("export"), "still here")
	})

	t.Run("a large PDF goes whole, or fails the export", func(t *testing.T) {
		scans, scan, reference := s.add("scans"), make([]byte, 1<<20), strings.Repeat("long ", 20_000)
		rand.Read(scan)
		answer, err := scans.Issue(t.Context(), client.JSON(`{"title": "Scan", "reference": "`+reference+`", "files": [{"name": "a.bin", "part": "a"}]}`),
			client.WithPart("a", scan))
		require.NoError(t, err)
		whole := scans.export(unbounded, unbounded)
		assert.True(t, s.verify(whole).Valid)
		assert.True(t, strings.Contains(unzip(t, whole)[ledger.LedgerFile], answer.Results[0].Reference))

		archive := &interrupted{meanwhile: func() { require.NoError(t, scans.Erase(t.Context(), answer.Results[0].ID)) }}
		require.ErrorIs(t, scans.write(archive, seal), store.ErrErased)
		assert.Equal(t, "cut_short", summary(s.verify(archive.Bytes()).Problems))
	})
}
