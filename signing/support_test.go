package signing_test

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
)

const year = 365 * 24 * time.Hour

// world is an authority with one signer, whose files lie in dir.
type world struct {
	*signingtest.Authority
	t      testing.TB
	dir    string
	signer signingtest.Credential
}

func newWorld(t testing.TB) *world {
	w := &world{Authority: signingtest.NewAuthority(), t: t, dir: t.TempDir()}
	t.Cleanup(w.Close)
	w.signer = w.NewSigner(nil)
	return w
}

func (w *world) tsa(options signingtest.TSAOptions) *signingtest.TSA {
	tsa := w.NewTSA(options)
	w.t.Cleanup(tsa.Close)
	return tsa
}

func (w *world) config(level signing.Level, tsas ...string) signing.Config {
	config := w.signer.Write(w.dir)
	config.Level, config.TSAs = level, tsas
	return config
}

func (w *world) open(level signing.Level, tsas ...string) *signing.Sealer {
	return open(w.t, w.config(level, tsas...))
}

func (w *world) verify(pdf []byte, at time.Time) verify.Report {
	return verify.New(w.Root.Chain, nil).Verify(pdf, at)
}

func (w *world) requireValid(pdf []byte, level signing.Level) {
	w.t.Helper()
	report := w.verify(pdf, time.Now())
	require.True(w.t, report.Valid, report.Words("the file"))
	require.Equal(w.t, level, report.Level)
}

func (w *world) save(name string, content []byte) string {
	path := filepath.Join(w.dir, name)
	require.NoError(w.t, os.WriteFile(path, content, 0o600))
	return path
}

func open(t testing.TB, config signing.Config) *signing.Sealer {
	t.Helper()
	sealer, err := signing.Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(sealer.Close)
	return sealer
}

func plainPDF() []byte {
	return signingtest.PlainPDF("(evidence.json)", []byte(`{"title":"Delivered"}`))
}

func seal(t testing.TB, sealer *signing.Sealer, pdf []byte) []byte {
	t.Helper()
	sealed, err := sealer.Seal(t.Context(), pdf, time.Now())
	require.NoError(t, err)
	require.Equal(t, sha256.Sum256(sealed.PDF), sealed.SHA256)
	return sealed.PDF
}
