package signing_test

import (
	"context"
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/signingtest"
)

// The certificates here name no authority, so that the tests need no network and can run on synctest's clock.
func offlineRoot() signingtest.Credential {
	return signingtest.Credential{}.Issue("Root", nil, func(cert *x509.Certificate) { cert.IsCA, cert.KeyUsage = true, x509.KeyUsageCertSign })
}

func anyRoot(context.Context, []byte) error { return nil }

func keepCurrent(t *testing.T, config signing.Config, checkRoot func(context.Context, []byte) error) (*signing.Sealer, chan<- os.Signal) {
	sealer, signals := open(t, config), make(chan os.Signal, 1)
	go sealer.KeepCurrent(t.Context(), signals, checkRoot)
	return sealer, signals
}

// requireSigner gives a change the time that the manual promises.
func requireSigner(t *testing.T, sealer *signing.Sealer, name string) {
	t.Helper()
	time.Sleep(2 * time.Second)
	synctest.Wait()
	require.Equal(t, name, sealer.Status().Subject)
	seal(t, sealer, plainPDF())
}

func TestAMountedSecretIsPickedUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root, mount := offlineRoot(), t.TempDir()
		publish := func(name string) { // as the kubelet does
			version := t.TempDir()
			root.Issue(name, nil).Write(version)
			require.NoError(t, os.Symlink(version, filepath.Join(mount, "..data_tmp")))
			require.NoError(t, os.Rename(filepath.Join(mount, "..data_tmp"), filepath.Join(mount, "..data")))
		}
		publish("First")
		for _, name := range []string{"key.pem", "cert.pem", "ca.pem"} {
			require.NoError(t, os.Symlink(filepath.Join("..data", name), filepath.Join(mount, name)))
		}
		byFolder, _ := keepCurrent(t, signing.Config{DataDir: mount}, anyRoot)
		byFlags, _ := keepCurrent(t, signing.Config{Key: filepath.Join(mount, "key.pem"), Cert: filepath.Join(mount, "cert.pem")}, anyRoot)
		for _, name := range []string{"Second", "Third"} {
			publish(name)
			requireSigner(t, byFolder, name)
			require.Equal(t, name, byFlags.Status().Subject)
		}
	})
}

func TestFilesReplacedOneAfterTheOtherAreTakenOnceTheyAreWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		live, next := t.TempDir(), t.TempDir()
		offlineRoot().Issue("First", nil).Write(live)
		second := offlineRoot().Issue("Second", nil)
		second.Write(next)
		require.NoError(t, os.WriteFile(filepath.Join(next, "cert.pem"), signingtest.PEM(second.Chain[0]), 0o600))
		sealer, _ := keepCurrent(t, signing.Config{DataDir: live}, func(_ context.Context, root []byte) error {
			if !second.Chain[1].Equal(&x509.Certificate{Raw: root}) {
				t.Error("a certificate was offered as a root that is none")
			}
			return nil
		})
		for _, step := range [][2]string{{"key.pem", "First"}, {"cert.pem", "First"}, {"ca.pem", "Second"}} {
			require.NoError(t, os.Rename(filepath.Join(next, step[0]), filepath.Join(live, step[0])))
			requireSigner(t, sealer, step[1])
		}
	})
}

func TestOnlyASignalTakesAChainThatHasLostItsRoot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root, dir := offlineRoot(), t.TempDir()
		sealer, signals := keepCurrent(t, root.Issue("First", nil).Write(dir), anyRoot)
		alone := root.Issue("Second", nil)
		alone.Chain = alone.Chain[:1]
		alone.Write(dir)
		requireSigner(t, sealer, "First")
		signals <- syscall.SIGHUP
		requireSigner(t, sealer, "Second")
	})
}

func TestAReloadThatFailedIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root, dir := offlineRoot(), t.TempDir()
		sealer, _ := keepCurrent(t, root.Issue("First", nil).Write(dir), anyRoot)
		root.Issue("Second", nil, func(cert *x509.Certificate) { cert.NotBefore = time.Now().Add(3 * time.Minute) }).Write(dir)
		requireSigner(t, sealer, "First")
		time.Sleep(4 * time.Minute)
		requireSigner(t, sealer, "Second")
	})
}

func TestANewRootWaitsForItsAcceptanceOrForOtherFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root, dir := offlineRoot(), t.TempDir()
		var accepted atomic.Bool
		sealer, _ := keepCurrent(t, root.Issue("First", nil).Write(dir), func(context.Context, []byte) error {
			if accepted.Load() {
				return nil
			}
			return errors.New("an unknown root")
		})
		offlineRoot().Issue("Stranger", nil).Write(dir)
		requireSigner(t, sealer, "First")
		root.Issue("Second", nil).Write(dir)
		time.Sleep(time.Second)
		requireSigner(t, sealer, "Second")

		offlineRoot().Issue("Third", nil).Write(dir)
		requireSigner(t, sealer, "Second")
		accepted.Store(true)
		requireSigner(t, sealer, "Third")
	})
}
