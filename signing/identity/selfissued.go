package identity

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"time"

	"vidimus/internal/durable"
)

const (
	defaultName = "Vidimus seal"
	// A seal without a timestamp verifies only while its certificate is valid, so these outlast the usual retention periods.
	rootYears = 50
	certYears = 20
	// backdating lets a machine whose clock is behind accept a certificate that was just made.
	backdating = 24 * time.Hour
)

var oidDocumentSigning = asn1.ObjectIdentifier{1, 3, 6, 1, 5, 5, 7, 3, 36}

// issue writes a certificate, and whichever of its root and the two keys are missing. The certificate of a key that is
// kept elsewhere is followed by the root, so that --cert has the whole chain.
func (f Folder) issue(key crypto.Signer, name string) error {
	name = cmp.Or(name, defaultName)
	rootKey, err := f.key(RootKeyFile)
	if err != nil {
		return err
	}
	root, err := f.root(name, rootKey)
	if err != nil {
		return err
	}
	var issuers [][]byte
	if key != nil {
		issuers = append(issuers, root.Raw)
	} else if key, err = f.key(KeyFile); err != nil {
		return err
	}
	now := time.Now()
	if now.After(root.NotAfter) {
		return fmt.Errorf("the root in %s has expired: make a new identity in another folder", f.path(RootFile))
	}
	cert := &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             now.Add(-backdating),
		NotAfter:              now.AddDate(certYears, 0, 0),
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageContentCommitment,
		// Verifiers that predate documentSigning, poppler among them, look for emailProtection.
		ExtKeyUsage:        []x509.ExtKeyUsage{x509.ExtKeyUsageEmailProtection},
		UnknownExtKeyUsage: []asn1.ObjectIdentifier{oidDocumentSigning},
	}
	if cert.NotAfter.After(root.NotAfter) {
		cert.NotAfter = root.NotAfter
	}
	return f.certify(CertFile, cert, key, root, rootKey, issuers...)
}

func (f Folder) root(name string, key crypto.Signer) (*x509.Certificate, error) {
	if !f.has(RootFile) {
		now := time.Now()
		root := &x509.Certificate{
			// The suffix tells two installations' roots apart in a trust store.
			Subject:               pkix.Name{CommonName: name + " root " + rand.Text()[:8]},
			NotBefore:             now.Add(-backdating),
			NotAfter:              now.AddDate(rootYears, 0, 0),
			BasicConstraintsValid: true,
			IsCA:                  true,
			MaxPathLenZero:        true,
			KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
		}
		if err := f.certify(RootFile, root, key, root, key); err != nil {
			return nil, err
		}
	}
	certs, err := ReadCertificates(f.path(RootFile))
	if err != nil {
		return nil, err
	}
	return certs[0], nil
}

func (f Folder) certify(file string, cert *x509.Certificate, key crypto.Signer, issuer *x509.Certificate, issuerKey crypto.Signer, followedBy ...[]byte) error {
	der, err := x509.CreateCertificate(rand.Reader, cert, issuer, key.Public(), issuerKey)
	if err != nil {
		return fmt.Errorf("issuing %s: %w", f.path(file), err)
	}
	return f.write(file, "CERTIFICATE", append([][]byte{der}, followedBy...)...)
}

// key reads a key, which it first makes if there is none.
func (f Folder) key(file string) (crypto.Signer, error) {
	if f.has(file) {
		key, _, err := readKeyFile(f.path(file), "")
		return key, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return key, f.write(file, "PRIVATE KEY", der)
}

func (f Folder) write(file, kind string, blocks ...[]byte) error {
	var text []byte
	for _, der := range blocks {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})...)
	}
	if !f.has(file) {
		defer durable.GiveToFolderOwner(string(f), file)
	}
	return durable.WriteFile(f.path(file), text, 0o600)
}
