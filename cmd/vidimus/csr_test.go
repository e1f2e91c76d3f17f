package main

import (
	"crypto/x509"
	"encoding/pem"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing/signingtest"
	"vidimus/signing/signingtest/kmstest"
)

// requireRequestAndSelfIssue runs csr and keygen for the signer's key, which the flags name, and seals with it.
func requireRequestAndSelfIssue(t *testing.T, signer signingtest.Credential, flags ...string) {
	data := t.TempDir()
	run := func(arguments ...string) []byte {
		return mustRun(t, append(append(arguments, "--data", data), flags...)...)
	}

	block, rest := pem.Decode(run("csr", "--name", "Müller, Söhne", "--organization", "Müller GmbH", "--country", "de"))
	require.Empty(t, rest)
	request, err := x509.ParseCertificateRequest(block.Bytes)
	require.NoError(t, err)
	require.NoError(t, request.CheckSignature())
	assert.Equal(t, signer.Chain[0].RawSubjectPublicKeyInfo, request.RawSubjectPublicKeyInfo)
	assert.Equal(t, `CN=Müller\, Söhne,O=Müller GmbH,C=DE`, request.Subject.String())

	run("keygen", "--name", "Example Ltd")
	assert.Contains(t, string(run("keygen", "--renew")), `Issued "Example Ltd"`)
	refusal, _ := exec.Command("vidimus", "keygen", "--renew", "--data", data).CombinedOutput()
	assert.Contains(t, string(refusal), "give it with --key")
	assert.NoFileExists(t, filepath.Join(data, "key.pem"))

	sealed := filepath.Join(t.TempDir(), "sealed.pdf")
	run("render", filepath.Join(testenv.Root(t), "testdata", "samples", "minimal.json"), "-o", sealed, "--cert", filepath.Join(data, "cert.pem"))
	mustRun(t, "verify", "--trust", filepath.Join(data, "ca.pem"), sealed)
}

func TestAKeyInAFileOrACloudGetsARequestAndASelfIssuedCertificate(t *testing.T) {
	signer := signingtest.Credential{}.Issue("Key", nil)
	requireRequestAndSelfIssue(t, signer, "--key", signer.Write(t.TempDir()).Key)
	requireRequestAndSelfIssue(t, signer, "--key", kmstest.NewSandbox(t).AWS(t, signer.Key).URI)
}
