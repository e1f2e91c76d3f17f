//go:build cgo

package main

import (
	"path/filepath"
	"testing"

	"vidimus/internal/testenv"
	"vidimus/signing/signingtest"
)

func TestAKeyOnATokenGetsARequestAndASelfIssuedCertificate(t *testing.T) {
	signer, dir := signingtest.Credential{}.Issue("Key", nil), t.TempDir()
	t.Setenv("SOFTHSM2_CONF", filepath.Join(dir, "softhsm2.conf"))
	token := signer.WriteToken(testenv.Program(t, "softhsm2-util"), dir)
	requireRequestAndSelfIssue(t, signer, "--key", token.Key, "--key-password-file", token.KeyPasswordFile)
}
