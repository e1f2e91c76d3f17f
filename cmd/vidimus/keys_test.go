//go:build cgo

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing/signingtest"
)

func TestAKeyUnderAPasswordSealsFromTheCommandLine(t *testing.T) {
	authority, _ := newAuthority(t, signingtest.TSAOptions{})
	for name, store := range map[string]func(t *testing.T, dir string) (flags []string){
		"bundle": func(t *testing.T, dir string) []string {
			files, bundle := authority.NewSigner(nil).Write(dir), filepath.Join(dir, "seal.p12")
			output, err := exec.Command(testenv.Program(t, "openssl"), "pkcs12", "-export",
				"-inkey", files.Key, "-in", files.Cert, "-passout", "pass:"+signingtest.PIN, "-out", bundle).CombinedOutput()
			require.NoError(t, err, "%s", output)
			return []string{"--key", bundle}
		},
		"token": func(t *testing.T, dir string) []string {
			t.Setenv("SOFTHSM2_CONF", filepath.Join(dir, "softhsm2.conf"))
			token := authority.NewSigner(nil).WriteToken(testenv.Program(t, "softhsm2-util"), dir)
			return []string{"--key", token.Key, "--cert", token.Cert}
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			password, sealed := filepath.Join(dir, "password"), filepath.Join(dir, "sealed.pdf")
			document := filepath.Join(testenv.Root(t), "testdata", "samples", "minimal.json")
			render := append([]string{"render", document, "-o", sealed, "--data", t.TempDir(), "--key-password-file", password}, store(t, dir)...)

			require.NoError(t, os.WriteFile(password, []byte("wrong horse\n"), 0o600))
			output, err := exec.Command("vidimus", render...).CombinedOutput()
			require.Error(t, err)
			assert.Regexp(t, "password|PIN", string(output))
			assert.NotContains(t, string(output), "wrong horse")
			assert.NoFileExists(t, sealed)

			require.NoError(t, os.WriteFile(password, []byte(signingtest.PIN+"\r\n"), 0o600))
			mustRun(t, render...)
			mustRun(t, "verify", "--trust", filepath.Join(dir, "ca.pem"), sealed)
		})
	}
}
