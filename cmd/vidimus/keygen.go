package main

import (
	"crypto"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"vidimus/signing/identity"
)

type keygenCommand struct {
	Data  string `default:"./data" placeholder:"DIR" help:"The folder to keep the identity in (./data)."`
	Name  string `placeholder:"NAME" help:"The name that readers are shown as the signer's, such as your organisation's."`
	Renew bool   `help:"Issue a new certificate under the same root."`
	keyFlags
}

func (keygenCommand) Help() string {
	return `Writes a root (ca.pem, ca-key.pem) and a P-256 sealing certificate under it (cert.pem, key.pem). Give ca.pem to whoever checks your files. Workers need only ca.pem, cert.pem and key.pem.
With --key, the certificate is for that key, which stays where it is.

Examples:

	vidimus keygen --data ./data --name "Example Ltd"
	vidimus keygen --data ./data --renew
	vidimus keygen --data ./data --name "Example Ltd" --key 'awskms:key-id=alias/seal;region=eu-central-1'`
}

func (c keygenCommand) Run() error {
	folder, certFile := identity.Folder(c.Data), filepath.Join(c.Data, identity.CertFile)
	issue, next := folder.CreateFor, "Whoever checks your files needs "+filepath.Join(c.Data, identity.RootFile)+"."
	if c.Renew {
		issue, next = folder.RenewFor, "The root is unchanged."
	}
	var key crypto.Signer
	if c.Key != "" {
		var err error
		if key, _, err = c.source(c.Data).OpenKey(); err != nil {
			return err
		}
		defer identity.CloseKey(key)
		next += "\nSeal with the same --key, and --cert " + certFile + "."
	} else if c.Renew {
		next += " Servers and workers that read this folder take the new certificate by themselves."
	}
	if err := issue(key, c.Name); errors.Is(err, identity.ErrExists) {
		return fmt.Errorf("%s has an identity already; --renew reissues its certificate under the same root", c.Data)
	} else if err != nil {
		return err
	}
	certs, err := identity.ReadCertificates(certFile)
	if err != nil {
		return err
	}
	id := identity.Identity{Chain: certs}
	fmt.Printf("Issued %q, valid until %s.\nSHA-256 %s\n%s\n",
		id.Chain[0].Subject.CommonName, id.NotAfter().Format(time.DateOnly), id.Fingerprint(), next)
	return nil
}
