package identity

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"vidimus/signing/internal/chain"
)

// byteOrderMark starts the text files that some Windows editors save.
const byteOrderMark = "\uFEFF"

var (
	errNoPassword    = errors.New("it is encrypted: give its password with --key-password-file")
	errWrongPassword = errors.New("the password is wrong")
)

// readPassword drops the line end that editors and echo add. No path means no password.
func readPassword(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("reading the key's password: %w", err)
	}
	return strings.TrimRight(strings.TrimPrefix(string(content), byteOrderMark), "\r\n"), nil
}

// ReadCertificates reads every certificate in a PEM, DER or PKCS#7 file.
func ReadCertificates(path string) ([]*x509.Certificate, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading certificates: %w", err)
	}
	certs, err := certificatesIn(blocks(content))
	if err == nil && len(certs) == 0 {
		certs, err = chain.Parse(content)
	}
	if err != nil || len(certs) == 0 {
		return nil, fmt.Errorf("%s holds no readable certificate in PEM, DER or PKCS#7", path)
	}
	return certs, nil
}

func blocks(content []byte) (all []*pem.Block) {
	content = bytes.ReplaceAll(content, []byte(byteOrderMark), nil)
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		all = append(all, block)
	}
	return all
}

func certificatesIn(blocks []*pem.Block) (all []*x509.Certificate, err error) {
	for _, block := range blocks {
		if block.Type == "CERTIFICATE" || block.Type == "PKCS7" {
			certs, err := chain.Parse(block.Bytes)
			if err != nil {
				return nil, err
			}
			all = append(all, certs...)
		}
	}
	return all, nil
}

// readKeyFile returns the key in a file, and any certificates beside it.
func readKeyFile(path, password string) (crypto.Signer, []*x509.Certificate, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the key: %w", err)
	}
	key, certs, err := decodeKey(content, password)
	if errors.Is(err, errWrongPassword) && password == "" {
		err = errNoPassword
	}
	if err != nil {
		return nil, nil, fmt.Errorf("reading the key in %s: %w", path, err)
	}
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil, nil, fmt.Errorf("the key in %s is of a kind that cannot sign", path)
	}
	return signer, certs, nil
}

func decodeKey(content []byte, password string) (crypto.PrivateKey, []*x509.Certificate, error) {
	all := blocks(content)
	for _, block := range all {
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			key, keyErr := decodeBlock(block, password)
			certs, err := certificatesIn(all)
			return key, certs, errors.Join(keyErr, err)
		}
	}
	if len(all) > 0 {
		return nil, nil, fmt.Errorf("it holds a %s but no private key", strings.ToLower(all[0].Type))
	}
	if key, err := parsePlain(content); err == nil {
		return key, nil, nil
	}
	// Encrypted PKCS#8 starts with its algorithm, where PKCS#12 starts with a version number.
	if _, err := asn1.Unmarshal(content, &struct{ Algorithm pkix.AlgorithmIdentifier }{}); err == nil {
		key, err := decrypt(content, password)
		return key, nil, err
	}
	key, leaf, issuers, err := pkcs12.DecodeChain(content, password)
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return nil, nil, errWrongPassword
	}
	if err != nil {
		return nil, nil, fmt.Errorf("it is neither PEM nor a PKCS#12 file that can be read (%w)", err)
	}
	return key, append(issuers, leaf), nil
}

func decodeBlock(block *pem.Block, password string) (crypto.PrivateKey, error) {
	if block.Type == "ENCRYPTED PRIVATE KEY" {
		return decrypt(block.Bytes, password)
	}
	if block.Headers["DEK-Info"] == "" {
		return parsePlain(block.Bytes)
	}
	// This older encryption cannot always tell a wrong password, which then yields bytes that are no key.
	der, _ := x509.DecryptPEMBlock(block, []byte(password)) //nolint:staticcheck // weak, but `openssl ec -aes256` still writes it
	key, err := parsePlain(der)
	if err != nil {
		return nil, errWrongPassword
	}
	return key, nil
}

func decrypt(der []byte, password string) (crypto.PrivateKey, error) {
	key, _, err := pkcs8.ParsePrivateKey(der, []byte(password))
	switch {
	case err == nil:
		return key, nil
	case password == "" || strings.Contains(err.Error(), "incorrect password"):
		return nil, errWrongPassword
	}
	return nil, fmt.Errorf("%w; 'openssl pkcs8 -topk8 -v2 aes256' converts it", err)
}

func parsePlain(der []byte) (crypto.PrivateKey, error) {
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key, nil
	}
	return x509.ParsePKCS8PrivateKey(der)
}
