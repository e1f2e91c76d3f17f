package signing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/pdffile"
	"vidimus/signing"
	"vidimus/signing/internal/cms"
	"vidimus/signing/signingtest"
)

func FuzzVerify(f *testing.F) {
	w := newWorld(f)
	for _, file := range corpus(w) {
		f.Add(file.pdf)
	}
	f.Fuzz(func(t *testing.T, pdf []byte) {
		report := w.verify(pdf, time.Now())
		require.NotEmpty(t, report.Words("fuzzed"))
		require.Equal(t, report.Valid, len(report.Problems) == 0)
		if report.Valid {
			require.Contains(t, string(pdf), string(plainPDF()))
		}
	})
}

// FuzzContainer reaches the parsers that in a file lie behind hexadecimal digits.
func FuzzContainer(f *testing.F) {
	w := newWorld(f)
	c := container(f, seal(f, w.open(signing.LevelT, w.tsa(signingtest.TSAOptions{}).URL), plainPDF()), 0)
	f.Add(c.Raw)
	f.Add(c.Timestamp)
	f.Add(inBER(c.Timestamp, 6))
	f.Fuzz(func(t *testing.T, der []byte) {
		if parsed, err := cms.Parse(der); err == nil && parsed.Check() == nil {
			require.NotEmpty(t, parsed.Signature)
		}
		if token, err := cms.ParseToken(der); err == nil {
			require.Len(t, token.Imprint, token.ImprintHash.Size())
		}
	})
}

// FuzzObjects reaches what in a sealed file lies behind the signature's check: every object, and every update.
func FuzzObjects(f *testing.F) {
	const packed = "%PDF-1.7\n1 0 obj<</Type/ObjStm/N 1/First 4/Length 17>>stream\n2 0 <</A(b\\051)>>\nendstream endobj\n" +
		"3 0 obj<</Type/XRef/Size 3/Root 2 0 R/W[1 1 1]/Length 9>>stream\n\x00\x00\x00\x01\x09\x00\x02\x01\x00\nendstream endobj\nstartxref\n96\n%%EOF\n"
	for _, pdf := range [][]byte{plainPDF(), wordPDF(), []byte(packed)} {
		f.Add(updated(f, pdf, func(_ *pdffile.File, u *pdffile.Update) { u.AddStream([]byte("1 0 obj")) }), uint(len(pdf)))
		f.Add(updated(f, pdf, func(_ *pdffile.File, u *pdffile.Update) {
			u.Put(2, []byte("[<4a> 1.50 "), u.Add([]byte("null")), []byte("]"))
		}), uint(len(pdf)))
	}
	f.Fuzz(func(t *testing.T, pdf []byte, sealedLength uint) {
		file, err := pdffile.Open(pdf)
		if err != nil {
			return
		}
		if earlier, err := file.Earlier(int(min(sealedLength, uint(len(pdf))))); err == nil {
			changes, _ := file.ChangesSince(earlier)
			for _, change := range changes {
				if number, found := change.Unused(); found {
					require.Contains(t, change.Objects, number)
				}
			}
		}
		for number := range 10 {
			object := file.Object(number)
			object.Data()
			for _, value := range object.Entries() {
				value.Text()
			}
			require.True(t, object.Kind == pdffile.Stream || pdffile.Equal(object, object) || file.Err() != nil)
		}
	})
}
