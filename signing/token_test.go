//go:build cgo

package signing_test

import (
	"crypto"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/miekg/pkcs11"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing"
	"vidimus/signing/signingtest"
)

// onToken issues a certificate for a key, and leaves the key on a SoftHSM token alone.
func (w *world) onToken(key crypto.Signer) signing.Config {
	dir := w.t.TempDir()
	w.t.Setenv("SOFTHSM2_CONF", filepath.Join(dir, "softhsm2.conf"))
	return w.NewSigner(key).WriteToken(testenv.Program(w.t, "softhsm2-util"), dir)
}

// module reaches the same loaded library as the sealer does.
func module(t *testing.T) *pkcs11.Ctx {
	module := pkcs11.New(signingtest.SoftHSMModule(testenv.Program(t, "softhsm2-util")))
	require.NotNil(t, module)
	t.Cleanup(module.Destroy)
	return module
}

func TestATokenRecoversAfterItDrops(t *testing.T) {
	w := newWorld(t)
	sealer := open(t, w.onToken(signingtest.RSAKey()))
	sealMany := func() { require.NoError(t, w.sealAtOnce(sealer)) }
	sealMany()

	hsm := module(t)
	slots, err := hsm.GetSlotList(true)
	require.NoError(t, err)
	require.NoError(t, hsm.CloseAllSessions(slots[0]))
	sealMany()

	// Now it is unavailable for a while.
	config := os.Getenv("SOFTHSM2_CONF")
	empty := w.save("empty.conf", []byte("directories.tokendir = "+t.TempDir()))
	t.Setenv("SOFTHSM2_CONF", empty)
	require.NoError(t, hsm.Finalize())
	_, err = sealer.Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorContains(t, err, "no such token")
	t.Setenv("SOFTHSM2_CONF", config)
	sealMany()

	require.NoError(t, sealer.Reload(t.Context()))
	sealMany()
}

func TestATokenIsRefusedAtStartWithTheCause(t *testing.T) {
	w := newWorld(t)
	good := w.onToken(nil)
	replace := func(old, new string) func(*signing.Config) {
		return func(c *signing.Config) { c.Key = strings.Replace(c.Key, old, new, 1) }
	}
	for cause, change := range map[string]func(*signing.Config){
		"the token refused the PIN":      func(c *signing.Config) { c.KeyPasswordFile = w.save("pin", []byte("wrong horse")) },
		"the token needs its PIN":        func(c *signing.Config) { c.KeyPasswordFile = "" },
		"does not match":                 func(c *signing.Config) { c.Cert = w.config("").Cert },
		"without a certificate":          func(c *signing.Config) { c.Cert = "" },
		"does not start with":            replace("pkcs11:", " pkcs11:pin-value=horse;"),
		"no such key":                    replace("sealing", "other"),
		"no such token":                  replace("token=", "token=other"),
		"needs one of token":             replace("token=", "model="),
		"lacks module-path":              replace("module-path", "module-name"),
		"cannot load the PKCS#11 module": replace("libsofthsm2", "missing"),
	} {
		config := good
		change(&config)
		_, err := signing.Open(t.Context(), config)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "horse")
	}

	byID := good
	byID.Key, byID.KeyPasswordFile = strings.Replace(good.Key, "object=sealing%20key", "id=%A1;type=private", 1)+"&pin-source=file:"+good.KeyPasswordFile, ""
	w.requireValid(seal(t, open(t, byID), plainPDF()), signing.LevelB)
}
