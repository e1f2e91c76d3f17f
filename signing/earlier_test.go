package signing_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing"
	"vidimus/signing/identity"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
)

// The first release wrote a cross-reference table and no object streams. It sealed this file, which is never made again.
func TestAFileOfTheFirstReleaseVerifiesAndExtends(t *testing.T) {
	sealed, err := os.ReadFile("testdata/xref-table.pdf")
	require.NoError(t, err)
	require.Contains(t, string(sealed), "\ntrailer\n")
	roots, err := identity.ReadCertificates("testdata/xref-table-ca.pem")
	require.NoError(t, err)
	w := newWorld(t)
	roots = slices.Concat(roots, w.Issuing.Chain) // pdfsign looks for no issuer in the validation data
	check := func(pdf []byte, level signing.Level) {
		report := verify.New(roots, nil).Verify(pdf, time.Now())
		require.True(t, report.Valid, report.Words("the file"))
		require.Equal(t, level, report.Level)
		extracted, err := report.Extract(t.TempDir())
		require.NoError(t, err)
		require.Len(t, extracted, 1)
	}
	check(sealed, signing.LevelB)
	extended := extendFileOfTheFirstRelease(t, w.tsa(signingtest.TSAOptions{}).URL)
	check(extended, signing.LevelLTA)
	// veraPDF is slow to start, so it gets such a file in TestEachLevelAndKindOfKeyPassesOutsideValidators.
	require.NoError(t, testenv.CheckSignatures(t, w.save("roots.pem", signingtest.PEM(roots...)), w.save("extended.pdf", extended)))
}

func extendFileOfTheFirstRelease(t *testing.T, tsa string) []byte {
	sealed, err := os.ReadFile("testdata/xref-table.pdf")
	require.NoError(t, err)
	return extend(t, tsa, extend(t, tsa, sealed).PDF).PDF
}
