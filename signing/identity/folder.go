package identity

import (
	"cmp"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"vidimus/internal/durable"
	"vidimus/signing/internal/chain"
)

// The files of the identity in a data folder. CertFile is written last: until it is there, there is no identity, and
// whoever comes after a crash keeps the files that were written and adds the rest.
const (
	RootKeyFile = "ca-key.pem"
	RootFile    = "ca.pem"
	KeyFile     = "key.pem"
	CertFile    = "cert.pem"
)

// ErrExists is Create's answer for a folder that has an identity.
var ErrExists = errors.New("there is an identity already")

// Folder is a data folder that holds, or is to hold, an identity.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// has counts a file that cannot be examined as present, so that it is reported and never replaced.
func (f Folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// Files returns the paths that Load reads.
func (f Folder) Files() []string {
	return []string{f.path(KeyFile), f.path(CertFile), f.path(RootFile)}
}

// Load reads the folder's identity. The password is for an operator's own key, kept here in place of a self-issued one.
func (f Folder) Load(passwordFile string) (*Identity, error) {
	if !f.has(CertFile) {
		return nil, fmt.Errorf("there is no signing identity in %s: make one with 'vidimus keygen --data %[1]s', or give --key", f)
	}
	if !f.has(KeyFile) {
		return nil, fmt.Errorf("there is no %s in %s: restore it, or give the key with --key and --cert %s", KeyFile, f, f.path(CertFile))
	}
	id, err := Load(Source{Key: f.path(KeyFile), Cert: f.path(CertFile), PasswordFile: passwordFile})
	if err != nil || !f.has(RootFile) {
		return id, err
	}
	roots, err := ReadCertificates(f.path(RootFile))
	if err != nil {
		return nil, err
	}
	return assemble(id.Key, append(id.Given, roots...))
}

// Create makes a self-issued identity, and the folder if need be. An empty name stands for a default.
func (f Folder) Create(name string) error { return f.CreateFor(nil, name) }

// CreateFor is Create for a key that is kept elsewhere. A nil key stands for the folder's own.
func (f Folder) CreateFor(key crypto.Signer, name string) error {
	if f.has(CertFile) {
		return ErrExists
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	if err := durable.Sync(filepath.Dir(filepath.Clean(string(f)))); err != nil {
		return err
	}
	return f.locked(func() error {
		switch {
		case f.has(CertFile):
			return ErrExists
		case !f.has(RootKeyFile) && (key == nil && f.has(KeyFile) || f.has(RootFile)):
			return fmt.Errorf("%s holds part of an identity, without %s: restore that file, or move the others away", f, CertFile)
		}
		return f.issue(key, name)
	})
}

// Renew issues a new certificate under the same root. It keeps the key, so that only one file changes; a key that was
// removed is made anew. An empty name keeps the present one.
func (f Folder) Renew(name string) error { return f.RenewFor(nil, name) }

// RenewFor is Renew for a key that is kept elsewhere. A nil key stands for the folder's own.
func (f Folder) RenewFor(key crypto.Signer, name string) error {
	if !f.has(RootKeyFile) || !f.has(RootFile) {
		return fmt.Errorf("only a self-issued identity can be renewed, and %s lacks %s or %s", f, RootFile, RootKeyFile)
	}
	return f.locked(func() error {
		roots, err := ReadCertificates(f.path(RootFile))
		if err != nil {
			return err
		}
		if certs, err := ReadCertificates(f.path(CertFile)); err == nil {
			if !chain.IssuedBy(certs[0], roots[0]) {
				return fmt.Errorf("%s was not issued by %s, and is left as it is", f.path(CertFile), RootFile)
			}
			if key == nil && len(certs) > 1 && !f.holdsKeyOf(certs[0]) { // as Folder.issue writes it
				return fmt.Errorf("%s is for a key that is kept elsewhere: give it with --key", f.path(CertFile))
			}
			name = cmp.Or(name, certs[0].Subject.CommonName)
		}
		return f.issue(key, name)
	})
}

func (f Folder) holdsKeyOf(cert *x509.Certificate) bool {
	key, _, err := readKeyFile(f.path(KeyFile), "")
	return err == nil && samePublicKey(key.Public(), cert.PublicKey)
}

// locked keeps other processes out of the folder's identity. The lock ends with the process, however that ends.
func (f Folder) locked(do func() error) error {
	lock := flock.New(string(f), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking %s: %w", f, err)
	}
	defer lock.Close()
	return do()
}
