package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"time"

	"vidimus/signing/identity"
	"vidimus/store"
)

type rootCommand struct {
	Add    rootAdd    `cmd:"" help:"Accept seals under a root."`
	List   rootList   `cmd:"" help:"List the roots."`
	Retire rootRetire `cmd:"" help:"Give no more jobs to the workers under a root."`
}

func (rootCommand) Help() string {
	return `An installation takes its first worker's root, and that of a front's own identity. Any other must be added here.
Changes take effect within a second, while the service runs.

Examples:

	vidimus root add new-identity/ca.pem
	vidimus root list
	vidimus root retire 3f9a1c07`
}

type rootAdd struct {
	File string `arg:"" help:"The root's certificate, or a chain that ends in it."`
	storeFlags
}

func (rootAdd) Help() string {
	return `Examples:

	vidimus root add new-identity/ca.pem
	vidimus root add chain.pem --database postgres://vidimus@db.example/vidimus`
}

func (c rootAdd) Run(ctx context.Context) error {
	tops, err := readChainTops(c.File)
	if err != nil {
		return err
	}
	for _, top := range tops {
		if !top.IsCA && !bytes.Equal(top.RawIssuer, top.RawSubject) {
			return fmt.Errorf("%q in %s is a signer's certificate: give that of its issuer %q, such as ca.pem", top.Subject, c.File, top.Issuer)
		}
	}
	return c.withExisting(ctx, func(record *store.Store) error { return setRoots(ctx, record, tops, store.RootAccepted) })
}

type rootList struct {
	storeFlags
	JSON bool `help:"Print JSON."`
}

func (rootList) Help() string {
	return `Examples:

	vidimus root list
	vidimus root list --json`
}

func (c rootList) Run(ctx context.Context) error {
	return c.open(ctx, store.Read, func(record *store.Store) error {
		roots, err := listRoots(ctx, record)
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(roots)
		}
		return printRoots(roots)
	})
}

type rootRetire struct {
	Root   string `arg:"" help:"The root's SHA-256, or its first 8 digits or more, or its file."`
	Forget bool   `help:"Also take it out of /ca.pem, as for a stranger's root or a leaked key. PDFs sealed under it then fail a check against /ca.pem."`
	storeFlags
}

func (rootRetire) Help() string {
	return `Examples:

	vidimus root retire old-identity/ca.pem
	vidimus root retire 3f9a1c07 --forget`
}

func (c rootRetire) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(record *store.Store) error {
		roots, err := listRoots(ctx, record)
		if err != nil {
			return err
		}
		digits := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(c.Root), ":", ""))
		inFile, _ := readChainTops(c.Root) // it need not be a file
		roots = slices.DeleteFunc(roots, func(root rootView) bool {
			return !slices.ContainsFunc(inFile, root.certificate.Equal) && (len(digits) < 8 || !strings.HasPrefix(root.SHA256, digits))
		})
		if len(roots) != 1 {
			return fmt.Errorf("%q names %d of this installation's roots: give one SHA-256 from 'vidimus root list'", c.Root, len(roots))
		}
		status := store.RootRetired
		if c.Forget {
			status = store.RootForgotten
		}
		return setRoots(ctx, record, []*x509.Certificate{roots[0].certificate}, status)
	})
}

// readChainTops returns the certificates of a file that no other one in it has issued.
func readChainTops(file string) ([]*x509.Certificate, error) {
	certs, err := identity.ReadCertificates(file)
	return slices.DeleteFunc(slices.Clone(certs), func(cert *x509.Certificate) bool {
		return slices.ContainsFunc(certs, func(issuer *x509.Certificate) bool {
			return issuer.Subject.String() != cert.Subject.String() && cert.CheckSignatureFrom(issuer) == nil
		})
	}), err
}

// setRoots prints the roots as they then are.
func setRoots(ctx context.Context, record *store.Store, certs []*x509.Certificate, status store.RootStatus) error {
	for _, cert := range certs {
		if err := record.SetRoot(ctx, store.Root{Certificate: cert.Raw, Status: status}); err != nil {
			return err
		}
	}
	roots, err := listRoots(ctx, record)
	if err != nil {
		return err
	}
	return printRoots(roots)
}

type rootView struct {
	SHA256   string           `json:"sha256"`
	Status   store.RootStatus `json:"status"`
	NotAfter time.Time        `json:"not_after"`
	Subject  string           `json:"subject"`

	certificate *x509.Certificate
}

func listRoots(ctx context.Context, record *store.Store) (views []rootView, err error) {
	roots, err := record.AllRoots(ctx)
	for _, root := range roots {
		cert, err := x509.ParseCertificate(root.Certificate)
		if err != nil {
			return nil, err
		}
		views = append(views, rootView{fmt.Sprintf("%x", sha256.Sum256(cert.Raw)), root.Status, cert.NotAfter, cert.Subject.String(), cert})
	}
	return views, err
}

func printRoots(roots []rootView) error {
	table := newTable()
	fmt.Fprintln(table, "SHA-256\tSTATUS\tEXPIRES\tSUBJECT")
	for _, root := range roots {
		fmt.Fprintf(table, "%s\t%s\t%s\t%q\n", root.SHA256, root.Status, root.NotAfter.Format(time.DateOnly), root.Subject)
	}
	return table.Flush()
}
