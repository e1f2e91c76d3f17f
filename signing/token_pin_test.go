//go:build cgo

package signing_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/miekg/pkcs11"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/identity"
	"vidimus/signing/signingtest"
)

// changeTokenFlags edits the flags in SoftHSM's file, and returns them as they were. SoftHSM never runs out of tries by
// itself, but it reports what the file says, and sets CKF_USER_PIN_COUNT_LOW there at each wrong PIN.
func changeTokenFlags(t *testing.T, set, clear uint64) uint64 {
	paths, err := filepath.Glob(filepath.Join(filepath.Dir(os.Getenv("SOFTHSM2_CONF")), "tokens*", "*", "token.object"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	content, err := os.ReadFile(paths[0])
	require.NoError(t, err)
	_, value, found := bytes.Cut(content, []byte("\x80\x00\x53\x4b\x00\x00\x00\x00\x00\x00\x00\x02")) // the attribute, and its type
	require.True(t, found)
	flags := binary.BigEndian.Uint64(value)
	binary.BigEndian.PutUint64(value, flags&^clear|set)
	require.NoError(t, os.WriteFile(paths[0], content, 0o600))
	return flags
}

func sawWrongPIN(t *testing.T) bool {
	return changeTokenFlags(t, 0, pkcs11.CKF_USER_PIN_COUNT_LOW)&pkcs11.CKF_USER_PIN_COUNT_LOW != 0
}

func setPIN(t *testing.T, config signing.Config, pin string) {
	require.NoError(t, os.WriteFile(config.KeyPasswordFile, []byte(pin), 0o600))
}

func TestNoPINIsTriedOnATokenAtItsFinalTryOrLocked(t *testing.T) {
	config := newWorld(t).onToken(nil)
	setPIN(t, config, "wrong horse")
	for flag, advice := range map[uint64]string{pkcs11.CKF_USER_PIN_FINAL_TRY: "vendor's tool", pkcs11.CKF_USER_PIN_LOCKED: "security officer"} {
		changeTokenFlags(t, flag, 0)
		_, err := signing.Open(t.Context(), config)
		require.ErrorIs(t, err, identity.ErrPIN)
		require.ErrorContains(t, err, advice)
		require.False(t, sawWrongPIN(t))
		changeTokenFlags(t, 0, flag)
	}
}

func TestARefusedPINIsNotTriedAtTheNextStart(t *testing.T) {
	w := newWorld(t)
	config := w.onToken(nil)
	config.DataDir = filepath.Join(t.TempDir(), "data") // missing, as at a first start
	tried := func() bool {
		_, err := signing.Open(t.Context(), config)
		require.ErrorIs(t, err, identity.ErrPIN)
		return sawWrongPIN(t)
	}
	setPIN(t, config, "wrong horse")
	require.True(t, tried())
	require.False(t, tried())
	require.NoError(t, os.Remove(filepath.Join(config.DataDir, "refused-pins")))
	require.True(t, tried())

	setPIN(t, config, signingtest.PIN)
	w.requireValid(seal(t, open(t, config), plainPDF()), signing.LevelB)
}

func TestAReloadChecksANewPINAndLosesNoSeal(t *testing.T) {
	w := newWorld(t)
	config := w.onToken(nil)
	sealer := open(t, config)
	done := make(chan struct{})
	var all sync.WaitGroup
	defer all.Wait()
	defer close(done)
	for range 4 {
		all.Go(func() {
			for {
				sealed, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
				assert.True(t, err == nil && w.verify(sealed.PDF, time.Now()).Valid, "%v", err)
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	setPIN(t, config, "wrong horse")
	require.ErrorContains(t, sealer.Reload(t.Context()), "the token refused the PIN")
	require.ErrorContains(t, sealer.Reload(t.Context()), "it was not tried")
	w.requireValid(seal(t, sealer, plainPDF()), signing.LevelB)

	hsm := module(t)
	slots, err := hsm.GetSlotList(true)
	require.NoError(t, err)
	session, err := hsm.OpenSession(slots[0], pkcs11.CKF_SERIAL_SESSION|pkcs11.CKF_RW_SESSION)
	require.NoError(t, err)
	require.NoError(t, hsm.SetPIN(session, signingtest.PIN, "new horse"))
	setPIN(t, config, "new horse")
	require.NoError(t, sealer.Reload(t.Context()))
	w.requireValid(seal(t, sealer, plainPDF()), signing.LevelB)
}

func TestAPINRefusedWhileRunningStopsTheSealerUntilAReload(t *testing.T) {
	w := newWorld(t)
	config := w.onToken(nil)
	sealer := open(t, config)

	hsm := module(t)
	slots, err := hsm.GetSlotList(true)
	require.NoError(t, err)
	session, err := hsm.OpenSession(slots[0], pkcs11.CKF_SERIAL_SESSION|pkcs11.CKF_RW_SESSION)
	require.NoError(t, err)
	require.NoError(t, hsm.SetPIN(session, signingtest.PIN, "new horse"))
	require.NoError(t, hsm.CloseAllSessions(slots[0]))

	_, err = sealer.Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorIs(t, err, identity.ErrPIN)
	require.ErrorIs(t, sealer.Status().Err, identity.ErrPIN)

	setPIN(t, config, "new horse")
	require.NoError(t, sealer.Reload(t.Context()))
	require.NoError(t, sealer.Status().Err)
	w.requireValid(seal(t, sealer, plainPDF()), signing.LevelB)
}
