package main

import (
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
}

func (keygenCommand) Help() string {
	return `Writes a root (ca.pem, ca-key.pem) and a P-256 sealing certificate under it (cert.pem, key.pem). Give ca.pem to whoever checks your files. Workers need only ca.pem, cert.pem and key.pem.

Examples:

	vidimus keygen --data ./data --name "Example Ltd"
	vidimus keygen --data ./data --renew`
}

func (c keygenCommand) Run() error {
	folder := identity.Folder(c.Data)
	issue, next := folder.Create, "Whoever checks your files needs "+filepath.Join(c.Data, identity.RootFile)+"."
	if c.Renew {
		issue, next = folder.Renew, "The root is unchanged. Send SIGHUP to each running server and worker."
	}
	if err := issue(c.Name); errors.Is(err, identity.ErrExists) {
		return fmt.Errorf("%s has an identity already; --renew reissues its certificate under the same root", c.Data)
	} else if err != nil {
		return err
	}
	id, err := folder.Load("")
	if err != nil {
		return err
	}
	fmt.Printf("Issued %q, valid until %s.\nSHA-256 %s\n%s\n",
		id.Chain[0].Subject.CommonName, id.NotAfter().Format(time.DateOnly), id.Fingerprint(), next)
	return nil
}
