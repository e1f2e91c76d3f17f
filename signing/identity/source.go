package identity

import (
	"context"
	"crypto"
	"crypto/x509"
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// Source says where an identity is kept.
type Source struct {
	Key          string // a PEM, DER or PKCS#12 file, a pkcs11: URI, or a URI with a registered scheme
	Cert         string // more certificates, in any order; optional if they come with the key
	PasswordFile string // holds the key's password or the token's PIN
	DataDir      string // where PINs that a token has refused are noted
}

var schemes = map[string]func(uri string) (RemoteKey, error){}

// RegisterScheme is for the init function of a package that opens remote keys. It keeps the clouds' large SDKs out of
// the programs that do not import that package.
func RegisterScheme(scheme string, open func(uri string) (RemoteKey, error)) { schemes[scheme] = open }

var (
	secretInURI = regexp.MustCompile(`(pin-value|client-secret)=`)
	fileInURI   = regexp.MustCompile(`[:;?&](?:pin-source|credentials-file)=(?:file:)?([^;?&]+)`)
)

// Files returns the paths that the identity may be read from.
func (s Source) Files() []string {
	files := []string{s.Key, s.Cert, s.PasswordFile}
	for _, match := range fileInURI.FindAllStringSubmatch(s.Key, -1) {
		if path, err := url.PathUnescape(match[1]); err == nil {
			files = append(files, path)
		}
	}
	return files
}

// OpenKey returns a key that is fit for sealing, with the certificates that were given or lie beside it.
// The caller passes it to CloseKey.
func (s Source) OpenKey() (crypto.Signer, []*x509.Certificate, error) {
	password, err := readPassword(s.PasswordFile)
	if err != nil {
		return nil, nil, err
	}
	var certs, beside []*x509.Certificate
	if s.Cert != "" {
		if certs, err = ReadCertificates(s.Cert); err != nil {
			return nil, nil, err
		}
	}
	var key crypto.Signer
	var remote RemoteKey
	switch scheme, _, isURI := strings.Cut(s.Key, ":"); {
	case isURI && scheme == "pkcs11":
		remote, beside, err = openToken(s.Key, password, s.DataDir, certs)
	case isURI && schemes[scheme] != nil:
		remote, err = schemes[scheme](s.Key)
	case secretInURI.MatchString(s.Key): // the error for a missing file would quote the secret
		err = errors.New(`--key looks like a URI, but does not start with "pkcs11:" or "azurekms:"`)
	default:
		key, beside, err = readKeyFile(s.Key, password)
	}
	if err != nil {
		return nil, nil, err
	}
	if remote != nil {
		key = checkedKey{remote, context.Background()}
	}
	if err = checkStrength(key.Public()); err == nil && remote != nil {
		err = TryKey(key)
	}
	if err != nil {
		CloseKey(key)
		return nil, nil, err
	}
	return key, append(certs, beside...), nil
}

// CloseKey ends the sessions or connections of a remote key.
func CloseKey(key crypto.Signer) {
	if remote, ok := key.(checkedKey); ok {
		remote.Close()
	}
}
