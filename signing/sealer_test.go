package signing_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing"
	"vidimus/signing/signingtest"
)

func TestNoContentCanPassForAPlaceholder(t *testing.T) {
	dir := t.TempDir()
	sealer, err := signing.Open(t.Context(), signing.Config{DataDir: dir, MayCreate: true})
	require.NoError(t, err)
	decoy := "/ByteRange[0 ********** ********** **********] /Contents<" + strings.Repeat("0", 20000) + ">\nstartxref\n0\n%%EOF\n"
	sealed, err := sealer.Seal(t.Context(), signingtest.PlainPDF("("+decoy+")", []byte(decoy)), time.Now())
	require.NoError(t, err)
	require.Equal(t, 4, bytes.Count(sealed.PDF, []byte(decoy))-1)
	path := filepath.Join(dir, "a.pdf")
	require.NoError(t, os.WriteFile(path, sealed.PDF, 0o600))
	require.NoError(t, testenv.CheckSignatures(t, filepath.Join(dir, "ca.pem"), path))

	require.NoError(t, os.WriteFile(path, bytes.Replace(sealed.PDF, []byte("72 72"), []byte("72 73"), 1), 0o600))
	require.Error(t, testenv.CheckWithPdfsig(t, path))
	require.Error(t, testenv.CheckWithPyHanko(t, filepath.Join(dir, "ca.pem"), path, "--no-revocation-check"))
}

func BenchmarkSeal(b *testing.B) {
	sealer, err := signing.Open(b.Context(), signing.Config{DataDir: b.TempDir(), MayCreate: true})
	require.NoError(b, err)
	plain := signingtest.PlainPDF("(a)", make([]byte, 50<<10))
	plain = append(make([]byte, 0, 100<<10), plain...)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := sealer.Seal(b.Context(), plain, time.Now()); err != nil {
			b.Fatal(err)
		}
	}
}
