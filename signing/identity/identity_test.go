package identity_test

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing/identity"
	"vidimus/signing/signingtest"
)

func authority(t *testing.T) *signingtest.Authority {
	t.Chdir(t.TempDir())
	a := signingtest.NewAuthority()
	t.Cleanup(a.Close)
	return a
}

func write(t *testing.T, name string, parts ...[]byte) string {
	require.NoError(t, os.WriteFile(name, slices.Concat(parts...), 0o600))
	return name
}

func read(t *testing.T, name string) []byte {
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return content
}

func openssl(t *testing.T, arguments string) {
	output, err := exec.Command(testenv.Program(t, "openssl"), strings.Fields(arguments)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestEveryFormOfKeyThatOpenSSLWritesLoads(t *testing.T) {
	a := authority(t)
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	write(t, "password", []byte("pass wörd\n"))
	write(t, "password.txt", []byte("\uFEFFpass wörd\r\n"))
	write(t, "wrong", []byte("pass word\n"))
	const locked, pkcs12 = " -passout file:password", "pkcs12 -export -inkey key.pem -in cert.pem"

	for _, key := range []crypto.Signer{nil, rsaKey} {
		signer := a.NewSigner(key)
		signer.Write(".")
		for _, command := range []string{
			"pkey -in key.pem -traditional", // PKCS#1 or SEC 1
			"pkey -in key.pem -outform DER",
			"pkey -in key.pem -text",
			"pkey -in key.pem -traditional -aes256" + locked,
			"pkcs8 -in key.pem -topk8" + locked,
			"pkcs8 -in key.pem -topk8 -v2 des3 -v2prf hmacWithSHA1" + locked,
			"pkcs8 -in key.pem -topk8 -scrypt" + locked,
			"pkcs8 -in key.pem -topk8 -outform DER" + locked,
			pkcs12 + " -passout pass:",
			pkcs12 + locked,
			pkcs12 + " -legacy" + locked,
			// As Windows exports them: 3DES and SHA-1, or AES and SHA-256, with the name of a key provider.
			pkcs12 + " -keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1 -CSP Provider -LMK -name seal" + locked,
			pkcs12 + " -keypbe AES-256-CBC -certpbe NONE -CSP Provider" + locked,
		} {
			openssl(t, command+" -out saved")
			source := identity.Source{Key: "saved"}
			if !strings.HasPrefix(command, "pkcs12") {
				source.Cert = "cert.pem"
			}
			if strings.HasSuffix(command, locked) {
				_, err := identity.Load(source)
				require.ErrorContains(t, err, "give its password with --key-password-file", command)
				source.PasswordFile = "wrong"
				_, err = identity.Load(source)
				require.ErrorContains(t, err, "the password is wrong", command)
				source.PasswordFile = "password.txt"
			}
			id, err := identity.Load(source)
			require.NoError(t, err, command)
			require.Equal(t, signingtest.PEM(signer.Chain...), signingtest.PEM(id.Chain...), command)
		}
	}
}

func TestTheChainIsPutInOrder(t *testing.T) {
	a := authority(t)
	signer, stranger := a.NewSigner(nil), a.NewSigner(nil).Chain[0]
	signer.Write(".")
	leaf, issuer, root := signer.Chain[0], signer.Chain[1], signer.Chain[2]
	jumbled := signingtest.PEM(root, stranger, issuer, root, leaf)
	openssl(t, "crl2pkcs7 -nocrl -certfile cert.pem -out chain.p7b")
	for _, source := range []identity.Source{
		{Key: "key.pem", Cert: write(t, "reversed.pem", signingtest.PEM(root, issuer, leaf))},
		{Key: "key.pem", Cert: write(t, "windows.pem", []byte("\uFEFF"), bytes.ReplaceAll(jumbled, []byte("\n"), []byte("\r\n")))},
		{Key: "key.pem", Cert: write(t, "chain.der", issuer.Raw, leaf.Raw, root.Raw)},
		{Key: "key.pem", Cert: "chain.p7b"},
		{Key: write(t, "all.pem", jumbled, read(t, "key.pem"))},
	} {
		id, err := identity.Load(source)
		require.NoError(t, err, source)
		require.Equal(t, signingtest.PEM(signer.Chain...), signingtest.PEM(id.Chain...), source)
	}
}

func TestAnUnfitIdentityIsRefusedWithTheCause(t *testing.T) {
	a := authority(t)
	short, errShort := rsa.GenerateKey(rand.Reader, 1024)
	p224, errP224 := ecdsa.GenerateKey(elliptic.P224(), rand.Reader)
	_, edwards, errEdwards := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, errors.Join(errShort, errP224, errEdwards))
	for cause, signer := range map[string]signingtest.Credential{
		"RSA of 1024 bits":                a.NewSigner(short),
		"ECDSA P-224":                     a.NewSigner(p224),
		"of another kind":                 a.NewSigner(edwards),
		"does not match":                  {Key: a.NewSigner(nil).Key, Chain: a.NewSigner(nil).Chain},
		"allows neither digitalSignature": a.Issuing,
		"allows neither documentSigning":  a.NewSigner(nil, func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth} }),
	} {
		signer.Write(".")
		_, err := identity.Load(identity.Source{Key: "key.pem", Cert: "cert.pem"})
		require.ErrorContains(t, err, cause)
	}

	a.NewSigner(nil).Write(".")
	for cause, source := range map[string]identity.Source{
		"holds a certificate but no private key": {Key: "cert.pem"},
		"give it with --cert":                    {Key: "key.pem"},
		"holds no readable certificate":          {Key: "key.pem", Cert: "key.pem"},
		"neither PEM nor a PKCS#12":              {Key: write(t, "notes.txt", []byte("not a key"))},
		"reading the key's password":             {Key: "key.pem", PasswordFile: "missing"},
	} {
		_, err := identity.Load(source)
		require.ErrorContains(t, err, cause)
	}
}
