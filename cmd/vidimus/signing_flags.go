package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"vidimus/signing"
	"vidimus/signing/identity"
	_ "vidimus/signing/identity/cloud" // opens the clouds' keys
	"vidimus/store"
)

// signingFlags is embedded by every command that seals.
type signingFlags struct {
	Data string `default:"./data" placeholder:"DIR" help:"The data folder (./data). It holds the self-issued identity, which is used unless --key is given."`
	keyFlags
	tsaFlag
	Level string `group:"Signing" placeholder:"LEVEL" help:"B-B, B-T, B-LT or B-LTA. By default B-B, or B-T when a TSA is given."`
}

type keyFlags struct {
	Key             string `group:"Signing" placeholder:"KEY" help:"The signing key: a PEM or PKCS#12 file, or a pkcs11:, awskms:, cloudkms: or azurekms: URI."`
	Cert            string `group:"Signing" placeholder:"FILE" help:"The key's certificate and its issuers, in any order, unless they come with the key."`
	KeyPasswordFile string `group:"Signing" placeholder:"FILE" help:"A file that holds the key's password or the token's PIN."`
}

func (f keyFlags) source(dataDir string) identity.Source {
	return identity.Source{Key: f.Key, Cert: f.Cert, PasswordFile: f.KeyPasswordFile, DataDir: dataDir}
}

type tsaFlag struct {
	TSA       []string `group:"Signing" name:"tsa" placeholder:"URL" help:"An RFC 3161 timestamp server, with user:password@ if it wants them. Repeat it for servers to fall back on."`
	TSAPolicy string   `group:"Signing" name:"tsa-policy" placeholder:"OID" help:"The policy that timestamps must be issued under. By default each server chooses."`
}

// signingConfig returns the flags' meaning. mayCreate lets a first use make the self-issued identity.
func (f signingFlags) signingConfig(mayCreate bool) (signing.Config, error) {
	config := signing.Config{
		DataDir:         f.Data,
		MayCreate:       mayCreate,
		Key:             f.Key,
		Cert:            f.Cert,
		KeyPasswordFile: f.KeyPasswordFile,
		TSAs:            f.TSA,
		TSAPolicy:       f.TSAPolicy,
		Level:           signing.Level(strings.ToUpper(f.Level)),
	}
	if err := config.Validate(); err != nil {
		return config, usageError{err}
	}
	return config, nil
}

// openSealer opens the sealer that the flags describe.
func (f signingFlags) openSealer(ctx context.Context, mayCreate bool) (*signing.Sealer, error) {
	config, err := f.signingConfig(mayCreate)
	if err != nil {
		return nil, err
	}
	if mayCreate {
		if err := f.checkIdentityNotLost(ctx, ""); err != nil {
			return nil, err
		}
	}
	return signing.Open(ctx, config)
}

// checkIdentityNotLost fails if there is no identity although the record has a root. A new one would seal under a root
// that no reader has.
func (f signingFlags) checkIdentityNotLost(ctx context.Context, database string) error {
	if _, err := os.Lstat(filepath.Join(f.Data, identity.CertFile)); f.Key != "" || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err := storeFlags{dataFlag{f.Data}, database}.open(ctx, store.Read, func(record *store.Store) error {
		if sealed, err := record.HasRoot(ctx); !sealed {
			return err
		}
		return fmt.Errorf("this installation has a root, but there is no signing identity in %s: restore ca.pem, cert.pem and "+
			"key.pem there, or give --key. If they are lost, 'vidimus keygen --data %[1]s' makes a new root, which readers then need", f.Data)
	})
	if errors.Is(err, store.ErrNoInstallation) {
		return nil
	}
	return err
}

// catchHangups keeps SIGHUP from ending the process, and holds it for Sealer.KeepCurrent.
func catchHangups() <-chan os.Signal {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	return hangups
}
