package identity_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/signing/identity"
)

// Each call opens the folder for its own lock, so goroutines contend for it as processes do.
func TestFirstStartsAtOnceMakeOnePrivateIdentity(t *testing.T) {
	folder := identity.Folder(filepath.Join(t.TempDir(), "new", "data"))
	var created atomic.Int64
	var fingerprints [8]string
	var all sync.WaitGroup
	for i := range fingerprints {
		all.Go(func() {
			if err := folder.Create(""); err == nil {
				created.Add(1)
			} else {
				assert.ErrorIs(t, err, identity.ErrExists)
			}
			if id, err := folder.Load(""); assert.NoError(t, err) && assert.Len(t, id.Chain, 2) {
				fingerprints[i] = id.Fingerprint()
			}
		})
	}
	all.Wait()
	require.EqualValues(t, 1, created.Load())
	for _, fingerprint := range fingerprints {
		require.Equal(t, fingerprints[0], fingerprint)
	}
	for name, mode := range map[string]fs.FileMode{".": 0o700, "key.pem": 0o600, "ca-key.pem": 0o600} {
		info, err := os.Stat(filepath.Join(string(folder), name))
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode().Perm(), name)
	}
}

func TestACrashWhileCreatingIsRepairedAndNothingIsReplaced(t *testing.T) {
	order := []string{identity.RootKeyFile, identity.RootFile, identity.KeyFile, identity.CertFile}
	for written := 1; written < len(order); written++ {
		t.Chdir(t.TempDir())
		require.NoError(t, identity.Folder(".").Create(""))
		for _, name := range order[written:] {
			require.NoError(t, os.Remove(name))
		}
		last := read(t, order[written-1])
		require.NoError(t, identity.Folder(".").Create(""))
		require.Equal(t, last, read(t, order[written-1]))
		id, err := identity.Folder(".").Load("")
		require.NoError(t, err)
		require.Len(t, id.Chain, 2)
	}
}

func TestAnOperatorsOwnKeyIsNeverTakenOver(t *testing.T) {
	authority(t).NewSigner(nil).Write(".")
	require.ErrorContains(t, identity.Folder(".").Renew(""), "only a self-issued identity")
	require.NoError(t, os.Remove(identity.CertFile))
	require.ErrorContains(t, identity.Folder(".").Create(""), "part of an identity")
}

func TestRenewingLeavesACertificateFromAnotherIssuerAlone(t *testing.T) {
	signer := authority(t).NewSigner(nil)
	require.NoError(t, identity.Folder(".").Create(""))
	root := read(t, identity.RootFile)
	signer.Write(".")
	write(t, identity.RootFile, root)
	require.ErrorContains(t, identity.Folder(".").Renew(""), "was not issued by")
}

func TestRootLeavesAnIdentityThatTheFoldersOwnerCanRead(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file to another user")
	}
	dir := t.TempDir()
	require.NoError(t, os.Chown(dir, 1234, 5678))
	require.NoError(t, identity.Folder(dir).Create(""))
	require.NoError(t, os.Remove(filepath.Join(dir, identity.KeyFile)))
	require.NoError(t, identity.Folder(dir).Renew(""))
	for _, name := range []string{identity.RootKeyFile, identity.RootFile, identity.KeyFile, identity.CertFile} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.EqualValues(t, 1234, info.Sys().(*syscall.Stat_t).Uid, name)
	}
}

func TestARenewalDoesNotGoBackToTheKeyThatAnInstallationHasLeft(t *testing.T) {
	folder := identity.Folder(t.TempDir())
	require.NoError(t, folder.Create(""))
	elsewhere, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	own, err := folder.Load("")
	require.NoError(t, err)

	require.NoError(t, folder.RenewFor(elsewhere, ""))
	require.ErrorContains(t, folder.Renew(""), "give it with --key")
	require.NoError(t, folder.RenewFor(own.Key, ""))
	require.NoError(t, folder.Renew(""))
}
