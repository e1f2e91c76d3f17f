package signing_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/pdffile"
	"vidimus/signing"
)

func TestThousandsOfCompressedFilesAreExtracted(t *testing.T) {
	const count = 5000
	w := newWorld(t)
	content := pdffile.Deflate([]byte("paid"))
	pdf := updated(t, plainPDF(), func(f *pdffile.File, u *pdffile.Update) {
		stream := u.Add(fmt.Appendf(nil, "<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", len(content), content))
		list := bytes.Repeat(fmt.Appendf(nil, "(a)<</F(a)/EF<</F %s>>>>", stream), count)
		u.Put(f.Catalog().Number, f.Catalog().With(pdffile.Entry{Key: "Names", Value: u.Add(fmt.Appendf(nil, "<</EmbeddedFiles<</Names[%s]>>>>", list))}))
	})
	paths, err := w.verify(seal(t, w.open(signing.LevelB), pdf), time.Now()).Extract(t.TempDir())
	require.NoError(t, err)
	require.Len(t, paths, count)
}
