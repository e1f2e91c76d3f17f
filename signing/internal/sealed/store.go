package sealed

import (
	"crypto/x509"
	"errors"
	"fmt"

	"vidimus/internal/pdffile"
	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/revocation"
)

const maxStored = 1024

var errTooManyStored = fmt.Errorf("it has more than %d entries of one kind", maxStored)

// Store is a file's validation data: its Document Security Store (ETSI EN 319 142-1, 5.4).
type Store struct {
	Certificates []*x509.Certificate
	responses    [][]byte
	lists        []*x509.RevocationList
}

func readStore(file *pdffile.File) (Store, *Problem) {
	var store Store
	var errs []error
	read := func(key string, keep func(der []byte) error) {
		items := file.Catalog().Get("DSS").Get(key).Items()
		if len(items) > maxStored {
			errs = append(errs, errTooManyStored)
			return
		}
		for _, item := range items {
			if err := keep(item.Resolve().Data()); err != nil {
				errs = append(errs, err)
				return
			}
		}
	}
	read("Certs", func(der []byte) error {
		certs, err := chain.Parse(der)
		if err == nil && len(certs) != 1 {
			return errors.New("an entry is not one certificate")
		}
		store.Certificates = append(store.Certificates, certs...)
		return err
	})
	read("OCSPs", func(der []byte) error {
		store.responses = append(store.responses, der)
		_, err := revocation.UnwrapOCSP(der)
		return err
	})
	read("CRLs", func(der []byte) error {
		list, err := revocation.ParseCRL(der)
		store.lists = append(store.lists, list)
		return err
	})
	if err := errors.Join(errs...); err != nil {
		return Store{}, badStore(err)
	}
	return store, nil
}

func badStore(err error) *Problem {
	return problemOf(BadValidationData, "the validation data is damaged", err)
}

// Proofs returns all that the store says of a certificate.
func (s Store) Proofs(cert, issuer *x509.Certificate) ([]*revocation.Proof, *Problem) {
	var proofs []*revocation.Proof
	for i := range len(s.responses) + len(s.lists) {
		var proof *revocation.Proof
		var err error
		if i < len(s.responses) {
			proof, err = revocation.FromOCSP(s.responses[i], cert, issuer)
		} else {
			proof, err = revocation.FromCRL(s.lists[i-len(s.responses)], cert, issuer)
		}
		if err == nil {
			proofs = append(proofs, proof)
		} else if !errors.Is(err, revocation.ErrUnrelated) {
			return nil, badStore(err)
		}
	}
	return proofs, nil
}

// Certificates returns every certificate in the file.
func (d *Document) Certificates() []*x509.Certificate {
	var all []*x509.Certificate
	seen := map[string]bool{}
	add := func(certs []*x509.Certificate) {
		for _, cert := range certs {
			if !seen[string(cert.Raw)] {
				seen[string(cert.Raw)] = true
				all = append(all, cert)
			}
		}
	}
	add(d.Seal.Certificates)
	for _, stamp := range d.Timestamps {
		add(stamp.Certificates)
	}
	add(d.Store.Certificates)
	return all
}
