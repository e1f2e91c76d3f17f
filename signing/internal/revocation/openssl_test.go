package revocation_test

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing/internal/revocation"
	"vidimus/signing/signingtest"
)

// opensslCA is a CA with an RSA key, for which OpenSSL answers. It has issued one good certificate and one revoked.
type opensslCA struct {
	t                     testing.TB
	dir                   string
	issuer, good, revoked *x509.Certificate
}

var revokedAt = time.Date(2025, 3, 4, 5, 6, 7, 0, time.UTC)

func newOpenSSLCA(t testing.TB) opensslCA {
	isCA := func(cert *x509.Certificate) {
		cert.IsCA, cert.KeyUsage = true, x509.KeyUsageCertSign|x509.KeyUsageCRLSign
	}
	root := signingtest.Credential{}.Issue("CA", signingtest.RSAKey(), isCA)
	ca := opensslCA{t, t.TempDir(), root.Chain[0], root.Issue("Good", nil).Chain[0], root.Issue("Revoked", nil).Chain[0]}
	root.Write(ca.dir)
	for name, content := range map[string][]byte{
		"good.pem": signingtest.PEM(ca.good), "revoked.pem": signingtest.PEM(ca.revoked),
		"ca.cnf": []byte("[ca]\ndefault_ca=c\n[c]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=1\ncrl_extensions=e\n[e]\nauthorityKeyIdentifier=keyid\n"),
		"index": fmt.Appendf(nil, "V\t491231235959Z\t\t%X\tunknown\t/CN=a\nR\t491231235959Z\t250304050607Z,keyCompromise\t%X\tunknown\t/CN=b\n",
			ca.good.SerialNumber.Bytes(), ca.revoked.SerialNumber.Bytes()),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(ca.dir, name), content, 0o600))
	}
	return ca
}

// run returns what the command wrote to the file "out".
func (ca opensslCA) run(arguments string) []byte {
	command := exec.Command(testenv.Program(ca.t, "openssl"), strings.Fields(arguments)...)
	command.Dir = ca.dir
	output, err := command.CombinedOutput()
	require.NoError(ca.t, err, "%s", output)
	out, _ := os.ReadFile(filepath.Join(ca.dir, "out"))
	return out
}

// answer returns one response on both certificates.
func (ca opensslCA) answer(options string) []byte {
	return ca.run("ocsp -index index -CA ca.pem -respout out -noverify -issuer ca.pem " + options + " -cert good.pem -cert revoked.pem")
}

// responder issues a responder's certificate, and returns the options that sign with it.
func (ca opensslCA) responder(name, options string) string {
	ca.run("req -x509 -CA ca.pem -CAkey key.pem -nodes -subj /CN=OCSP -addext extendedKeyUsage=OCSPSigning -keyout " + name + ".key -out " + name + " " + options)
	return "-rsigner " + name + " -rkey " + name + ".key "
}

const (
	byIssuer = "-rsigner ca.pem -rkey key.pem "
	withPSS  = "-rsigopt rsa_padding_mode:pss "
)

func TestEveryFormOfOpenSSLsAnswerIsRead(t *testing.T) {
	ca := newOpenSSLCA(t)
	byEC := ca.responder("ec", "-newkey ec -pkeyopt ec_paramgen_curve:P-384")
	for name, options := range map[string]string{
		"PKCS #1 v1.5":                  byIssuer + "-nmin 5",
		"no certificates, ID by key":    byIssuer + "-resp_no_certs -resp_key_id",
		"PSS with the longest salt":     byIssuer + withPSS + "-rsigopt rsa_pss_saltlen:max",
		"PSS with SHA-512":              byIssuer + withPSS + "-rsigopt rsa_pss_saltlen:digest -rmd sha512",
		"PSS with default parameters":   byIssuer + withPSS + "-rsigopt rsa_pss_saltlen:20 -rmd sha1",
		"SHA-224":                       byIssuer + "-rmd sha224 -sha224",
		"SHA-3":                         byIssuer + "-rmd sha3-256 -sha3-512",
		"CertID by SHA-256":             byIssuer + "-sha256",
		"longer than 16 KiB":            byIssuer + strings.Repeat("-serial 7 ", 300),
		"ECDSA, with more certificates": byEC + "-rother ca.pem -rmd sha384",
		"Ed25519":                       ca.responder("ed", "-newkey ed25519"),
		"a key for PSS alone":           ca.responder("pss", "-newkey rsa-pss -sigopt rsa_padding_mode:pss"),
	} {
		raw := ca.answer(options)
		proof, err := revocation.FromOCSP(raw, ca.revoked, ca.issuer)
		require.NoError(t, err, name)
		require.True(t, proof.Revoked, name)
		require.Equal(t, revokedAt, proof.RevokedAt, name)
		proof, err = revocation.FromOCSP(raw, ca.good, ca.issuer)
		require.NoError(t, err, name)
		require.False(t, proof.Revoked, name)
		current := revocation.MaxAge // with no next update
		if strings.Contains(options, "-nmin") {
			current = 5 * time.Minute
		}
		require.WithinDuration(t, time.Now().Add(current), proof.CurrentUntil(), time.Minute, name)

		_, err = revocation.FromOCSP(bytes.Replace(raw, []byte("20250304"), []byte("20250305"), 1), ca.revoked, ca.issuer)
		require.ErrorContains(t, err, "does not match", name)
		require.NotErrorAs(t, err, new(*revocation.RevokedError), name)
	}

	// Nothing signs the list of certificates, so it can be put in another order.
	raw := ca.answer(byEC + "-rother ca.pem")
	proof, err := revocation.FromOCSP(raw, ca.revoked, ca.issuer)
	require.NoError(t, err)
	first, second := string(proof.Responder.Raw), string(ca.issuer.Raw)
	require.Contains(t, string(raw), first+second)
	proof, err = revocation.FromOCSP(bytes.Replace(raw, []byte(first+second), []byte(second+first), 1), ca.revoked, ca.issuer)
	require.NoError(t, err)
	require.True(t, proof.Revoked)

	rekeyed := signingtest.Credential{}.Issue("CA", nil)
	_, err = revocation.FromOCSP(raw, ca.revoked, rekeyed.Chain[0])
	require.ErrorIs(t, err, revocation.ErrUnrelated)
}

func TestAnAnswerThatCannotBeCheckedRevokesButNeverClears(t *testing.T) {
	ca := newOpenSSLCA(t)
	for name, options := range map[string]string{
		"PSS with two hashes":      byIssuer + withPSS + "-rsigopt rsa_mgf1_md:sha512",
		"MD5":                      byIssuer + "-rmd md5",
		"Ed448":                    ca.responder("ed", "-newkey ed448"),
		"Brainpool":                ca.responder("bp", "-newkey ec -pkeyopt ec_paramgen_curve:brainpoolP256r1"),
		"no responder certificate": ca.responder("ec", "-newkey ec -pkeyopt ec_paramgen_curve:P-256") + "-resp_no_certs",
	} {
		raw := ca.answer(options)
		_, err := revocation.FromOCSP(raw, ca.revoked, ca.issuer)
		require.ErrorAs(t, err, new(*revocation.RevokedError), name)
		_, err = revocation.FromOCSP(raw, ca.good, ca.issuer)
		require.ErrorContains(t, err, "cannot be checked", name)
		require.NotErrorAs(t, err, new(*revocation.RevokedError), name)
	}

	raw := ca.answer(byIssuer + "-md5")
	proof, err := revocation.FromOCSP(raw, ca.revoked, ca.issuer)
	require.NoError(t, err)
	require.True(t, proof.Revoked)
	_, err = revocation.FromOCSP(raw, ca.good, ca.issuer)
	require.ErrorIs(t, err, revocation.ErrUnrelated)
}

func TestACRLMayBeSignedWithPSS(t *testing.T) {
	ca := newOpenSSLCA(t)
	block, _ := pem.Decode(ca.run("ca -config ca.cnf -gencrl -cert ca.pem -keyfile key.pem -out out -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:max"))
	list, err := revocation.ParseCRL(block.Bytes)
	require.NoError(t, err)
	proof, err := revocation.FromCRL(list, ca.revoked, ca.issuer)
	require.NoError(t, err)
	require.Equal(t, revokedAt, proof.RevokedAt)
}

func FuzzCRL(f *testing.F) {
	ca := newOpenSSLCA(f)
	require.NoError(f, os.WriteFile(filepath.Join(ca.dir, "index"), nil, 0o600))
	require.NoError(f, os.WriteFile(filepath.Join(ca.dir, "ca.cnf"), []byte("[ca]\ndefault_ca=c\n[c]\ndatabase=index\n"), 0o600))
	version1, _ := pem.Decode(ca.run("ca -config ca.cnf -gencrl -md sha256 -crldays 1 -cert ca.pem -keyfile key.pem -out out"))
	_, err := x509.ParseRevocationList(version1.Bytes)
	require.ErrorContains(f, err, "version")
	list, err := revocation.ParseCRL(version1.Bytes)
	require.NoError(f, err)
	_, err = revocation.FromCRL(list, ca.good, ca.issuer)
	require.NoError(f, err)

	f.Add(version1.Bytes)
	f.Fuzz(func(t *testing.T, der []byte) {
		if list, err := revocation.ParseCRL(der); err == nil {
			require.True(t, bytes.HasPrefix(der, list.Raw), "what is checked and embedded is what came")
		}
	})
}

// The certificates are part of the input, since each fuzzing process makes a CA of its own.
func FuzzOCSP(f *testing.F) {
	ca := newOpenSSLCA(f)
	certs := append(bytes.Clone(ca.revoked.Raw), ca.issuer.Raw...)
	f.Add(ca.answer(byIssuer+withPSS), certs)
	f.Add(ca.answer(ca.responder("ed", "-newkey ed25519")), certs)
	f.Fuzz(func(t *testing.T, raw, der []byte) {
		if certs, err := x509.ParseCertificates(der); err == nil && len(certs) == 2 {
			proof, err := revocation.FromOCSP(raw, certs[0], certs[1])
			require.True(t, err != nil || proof.Revoked, "nothing clears a revoked certificate")
		}
	})
}
