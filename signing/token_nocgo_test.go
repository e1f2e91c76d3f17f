//go:build !cgo

package signing_test

import (
	"crypto"
	"testing"

	"github.com/stretchr/testify/require"

	"vidimus/signing"
)

// onToken leaves the key in a file, since this build can use no token.
func (w *world) onToken(key crypto.Signer) signing.Config {
	return w.NewSigner(key).Write(w.t.TempDir())
}

func TestABuildWithoutCgoSaysWhyItCannotUseAToken(t *testing.T) {
	_, err := signing.Open(t.Context(), signing.Config{Key: "pkcs11:token=seals"})
	require.ErrorContains(t, err, "needs cgo")
}
