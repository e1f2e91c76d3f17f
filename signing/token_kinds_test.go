//go:build cgo

package signing_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/asn1"
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miekg/pkcs11"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing"
	"vidimus/signing/identity"
	"vidimus/signing/signingtest"
)

// sealAtOnce returns the errors of eight seals, and fails the test for a file that does not verify.
func (w *world) sealAtOnce(sealer *signing.Sealer) error {
	var errs [8]error
	var all sync.WaitGroup
	for i := range errs {
		all.Go(func() {
			var sealed signing.Sealed
			sealed, errs[i] = sealer.Seal(w.t.Context(), plainPDF(), time.Now())
			assert.True(w.t, errs[i] != nil || w.verify(sealed.PDF, time.Now()).Valid)
		})
	}
	all.Wait()
	return errors.Join(errs[:]...)
}

// editToken logs in to the token before any sealer has opened it.
func editToken(t *testing.T, edit func(hsm *pkcs11.Ctx, session pkcs11.SessionHandle)) {
	hsm := module(t)
	require.NoError(t, hsm.Initialize())
	session := openSession(t, hsm)
	require.NoError(t, hsm.Login(session, pkcs11.CKU_USER, signingtest.PIN))
	edit(hsm, session)
	require.NoError(t, hsm.Finalize())
}

func openSession(t *testing.T, hsm *pkcs11.Ctx) pkcs11.SessionHandle {
	slots, err := hsm.GetSlotList(true)
	require.NoError(t, err)
	session, err := hsm.OpenSession(slots[0], pkcs11.CKF_SERIAL_SESSION|pkcs11.CKF_RW_SESSION)
	require.NoError(t, err)
	return session
}

func findObject(t *testing.T, hsm *pkcs11.Ctx, session pkcs11.SessionHandle, class uint) pkcs11.ObjectHandle {
	require.NoError(t, hsm.FindObjectsInit(session, []*pkcs11.Attribute{pkcs11.NewAttribute(pkcs11.CKA_CLASS, class)}))
	objects, _, err := hsm.FindObjects(session, 1)
	require.NoError(t, errors.Join(err, hsm.FindObjectsFinal(session)))
	return objects[0]
}

func TestATokenWithOneSessionSealsAndReloads(t *testing.T) {
	w := newWorld(t)
	config := w.onToken(nil)
	softHSM, limited := signingtest.SoftHSMModule(testenv.Program(t, "softhsm2-util")), filepath.Join(w.dir, "one_session.so")
	headers, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/miekg/pkcs11").Output()
	require.NoError(t, err)
	output, err := exec.Command(testenv.Program(t, "cc"), "-shared", "-fPIC", "-I", strings.TrimSpace(string(headers)),
		"-DMODULE="+strconv.Quote(softHSM), "-o", limited, "testdata/one_session.c", "-ldl").CombinedOutput()
	require.NoError(t, err, "%s", output)
	config.Key = strings.Replace(config.Key, softHSM, limited, 1)

	sealer := open(t, config)
	var reloading sync.WaitGroup
	reloading.Go(func() { assert.NoError(t, sealer.Reload(t.Context())) })
	require.NoError(t, w.sealAtOnce(sealer))
	reloading.Wait()
	require.NoError(t, w.sealAtOnce(sealer))

	failNextLogin := func(t *testing.T, code uint64) {
		hsm := module(t)
		require.NoError(t, hsm.Logout(openSession(t, hsm)))
		t.Setenv("NEXT_LOGIN", strconv.FormatUint(code, 10))
	}
	t.Run("a connection that breaks during a login stops nothing", func(t *testing.T) {
		failNextLogin(t, pkcs11.CKR_DEVICE_ERROR)
		_, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
		require.ErrorContains(t, err, "CKR_DEVICE_ERROR")
		require.NoError(t, w.sealAtOnce(sealer))
	})
	t.Run("a login that fails in the vendor's own way is not repeated until a reload", func(t *testing.T) {
		failNextLogin(t, pkcs11.CKR_VENDOR_DEFINED)
		require.Len(t, strings.Split(w.sealAtOnce(sealer).Error(), "\n"), 8, "a second login would have passed")
		require.ErrorIs(t, sealer.Status().Err, identity.ErrLogin)
		require.NoError(t, sealer.Reload(t.Context()))
		require.NoError(t, w.sealAtOnce(sealer))
	})
}

func TestAKeyThatATokenDisablesStopsTheSealing(t *testing.T) {
	sealer := open(t, newWorld(t).onToken(nil))
	hsm := module(t)
	session := openSession(t, hsm)
	require.NoError(t, hsm.SetAttributeValue(session, findObject(t, hsm, session, pkcs11.CKO_PRIVATE_KEY),
		[]*pkcs11.Attribute{pkcs11.NewAttribute(pkcs11.CKA_SIGN, false)}))
	_, err := sealer.Seal(t.Context(), plainPDF(), time.Now())
	require.ErrorContains(t, err, "does not let it sign")
	require.ErrorIs(t, sealer.Status().Err, identity.ErrKeyUnusable)
}

func TestAKeyThatWantsALoginForEachSignatureSealsAndTriesAWrongPINOnce(t *testing.T) {
	w := newWorld(t)
	key, errKey := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	secret, errSecret := key.Bytes()
	curve, errCurve := asn1.Marshal(asn1.ObjectIdentifier{1, 2, 840, 10045, 3, 1, 7})
	require.NoError(t, errors.Join(errKey, errSecret, errCurve))
	config := w.onToken(key)
	editToken(t, func(hsm *pkcs11.Ctx, session pkcs11.SessionHandle) {
		require.NoError(t, hsm.DestroyObject(session, findObject(t, hsm, session, pkcs11.CKO_PRIVATE_KEY)))
		_, err := hsm.CreateObject(session, []*pkcs11.Attribute{
			pkcs11.NewAttribute(pkcs11.CKA_CLASS, pkcs11.CKO_PRIVATE_KEY), pkcs11.NewAttribute(pkcs11.CKA_KEY_TYPE, pkcs11.CKK_EC),
			pkcs11.NewAttribute(pkcs11.CKA_LABEL, "sealing key"), pkcs11.NewAttribute(pkcs11.CKA_TOKEN, true),
			pkcs11.NewAttribute(pkcs11.CKA_EC_PARAMS, curve), pkcs11.NewAttribute(pkcs11.CKA_VALUE, secret),
			pkcs11.NewAttribute(pkcs11.CKA_PRIVATE, true), pkcs11.NewAttribute(pkcs11.CKA_ALWAYS_AUTHENTICATE, true),
		})
		require.NoError(t, err)
	})
	sealer := open(t, config)
	require.NoError(t, w.sealAtOnce(sealer))

	hsm := module(t)
	require.NoError(t, hsm.SetPIN(openSession(t, hsm), signingtest.PIN, "new horse"))
	err := w.sealAtOnce(sealer)
	require.ErrorIs(t, sealer.Status().Err, identity.ErrPIN)
	require.ErrorContains(t, err, "CKR_PIN_INCORRECT")
	sawWrongPIN(t)
	require.ErrorIs(t, sealer.Reload(t.Context()), identity.ErrPIN)
	require.False(t, sawWrongPIN(t))

	setPIN(t, config, "new horse")
	require.NoError(t, sealer.Reload(t.Context()))
	require.NoError(t, w.sealAtOnce(sealer))
}

func TestAKeyWithNoPublicObjectSealsWithItsCertificate(t *testing.T) {
	p384, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	require.NoError(t, err)
	for name, key := range map[string]crypto.Signer{"RSA": signingtest.RSAKey(), "P-384": p384} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			config := w.onToken(key)
			editToken(t, func(hsm *pkcs11.Ctx, session pkcs11.SessionHandle) {
				require.NoError(t, hsm.DestroyObject(session, findObject(t, hsm, session, pkcs11.CKO_PUBLIC_KEY)))
			})
			for cause, cert := range map[string]string{"with --cert": "", "does not match": w.config("").Cert} {
				wrong := config
				wrong.Cert = cert
				_, err := signing.Open(t.Context(), wrong)
				require.ErrorContains(t, err, cause)
			}
			w.requireValid(seal(t, open(t, config), plainPDF()), signing.LevelB)
		})
	}
}

func TestAChangedPINFileIsPickedUpAndAWrongPINIsTriedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root, dir := offlineRoot(), t.TempDir()
		t.Setenv("SOFTHSM2_CONF", filepath.Join(dir, "softhsm2.conf"))
		first := root.Issue("First", nil)
		config := first.WriteToken(testenv.Program(t, "softhsm2-util"), dir) // with no folder to note a refusal in
		sealer, _ := keepCurrent(t, config, anyRoot)
		tried := func(wait time.Duration) bool {
			time.Sleep(wait)
			synctest.Wait()
			return sawWrongPIN(t)
		}

		setPIN(t, config, "wrong")
		require.False(t, tried(time.Second), "the file may be half written")
		setPIN(t, config, "wrong horse")
		require.True(t, tried(2*time.Second))
		root.Issue("Second", first.Key).Write(dir)
		require.False(t, tried(5*time.Minute))
		requireSigner(t, sealer, "First")

		setPIN(t, config, signingtest.PIN)
		requireSigner(t, sealer, "Second")
	})
}
