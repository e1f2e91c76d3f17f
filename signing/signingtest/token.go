package signingtest

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"vidimus/signing"
)

// PIN opens every token that WriteToken makes.
const PIN = "correct horse"

// SoftHSMModule returns the library that belongs to the softhsm2-util at that path.
func SoftHSMModule(util string) string {
	return filepath.Join(filepath.Dir(util), "..", "lib", "softhsm", "libsofthsm2.so")
}

// WriteToken puts the key on a new SoftHSM token in dir, and returns a configuration that seals with it.
// SOFTHSM2_CONF must name dir/softhsm2.conf, and SoftHSM reads that only while no sealer of the process has a token open.
func (c Credential) WriteToken(util, dir string) signing.Config {
	config := c.Write(dir)
	label := rand.Text()
	check(os.WriteFile(filepath.Join(dir, "softhsm2.conf"), []byte("directories.tokendir = "+must(os.MkdirTemp(dir, "tokens"))+"\n"), 0o600))
	for _, arguments := range [][]string{
		{"--init-token", "--free", "--label", label, "--so-pin", "officer"},
		{"--import", config.Key, "--token", label, "--label", "sealing key", "--id", "a1"},
	} {
		if output, err := exec.Command(util, append(arguments, "--pin", PIN)...).CombinedOutput(); err != nil {
			check(fmt.Errorf("%s: %w: %s", util, err, output))
		}
	}
	check(os.Remove(config.Key))
	config.Key = "pkcs11:token=" + label + ";object=sealing%20key?module-path=" + SoftHSMModule(util)
	config.KeyPasswordFile = filepath.Join(dir, "pin")
	check(os.WriteFile(config.KeyPasswordFile, []byte(PIN+"\n"), 0o600))
	return config
}
