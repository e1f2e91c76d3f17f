package stages

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
	"vidimus/signing"
	"vidimus/signing/signingtest"
)

// sealKind is a key and a level.
type sealKind struct {
	key      string
	level    signing.Level
	generate func() (crypto.Signer, error)
	onToken  bool
}

func sealKinds() []sealKind {
	onCurve := func(curve elliptic.Curve) func() (crypto.Signer, error) {
		return func() (crypto.Signer, error) { return ecdsa.GenerateKey(curve, rand.Reader) }
	}
	rsaOf := func(bits int) func() (crypto.Signer, error) {
		return func() (crypto.Signer, error) { return rsa.GenerateKey(rand.Reader, bits) }
	}
	p256 := onCurve(elliptic.P256())
	return []sealKind{
		{"P-256", signing.LevelB, p256, false},
		{"P-256", signing.LevelT, p256, false},
		{"P-256", signing.LevelLT, p256, false},
		{"P-256", signing.LevelLTA, p256, false},
		{"P-384", signing.LevelB, onCurve(elliptic.P384()), false},
		{"RSA-2048", signing.LevelB, rsaOf(2048), false},
		{"RSA-3072", signing.LevelB, rsaOf(3072), false},
		{"RSA-4096", signing.LevelB, rsaOf(4096), false},
		{"P-256 in SoftHSM", signing.LevelB, p256, true},
	}
}

// BySeal measures the sign stage, the only one that depends on the key and the level.
func BySeal(ctx context.Context, r *rig.Rig) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	authority := signingtest.NewAuthority()
	defer authority.Close()
	tsa := authority.NewTSA(signingtest.TSAOptions{})
	defer tsa.Close()
	table := &report.Table{
		Name: "seals", Labels: []string{"Key", "Level"}, Figures: slices.Concat(costColumns, []string{"File KB"}),
		Title: fmt.Sprintf("The sign stage for %s, under a chain of three certificates: means over %s.", r.Usual.Name, r.Period),
	}
	table.Note("The timestamp server runs in the same process, so from B-T on its work is counted too, and no network is.")
	for _, kind := range sealKinds() {
		softHSM, err := exec.LookPath("softhsm2-util")
		if kind.onToken && err != nil {
			table.Note("%s is left out, since softhsm2-util is not installed.", kind.key)
			continue
		}
		identity, err := kind.write(r, authority, softHSM)
		if err != nil {
			return err
		}
		if identity.Level = kind.level; kind.level != signing.LevelB {
			identity.TSAs = []string{tsa.URL}
		}
		p, err := OpenPipeline(ctx, identity)
		if err != nil {
			return fmt.Errorf("%s: %w", kind.key, err)
		}
		costs, err := p.Measure(ctx, r.Usual, r.Period)
		if p.Close(); err != nil {
			return fmt.Errorf("%s at %s: %w", kind.key, kind.level, err)
		}
		table.Add([]string{kind.key, string(kind.level)}, append(figures(costs["sign"]), p.FileKB(50))...)
	}
	r.Results.Add(table)
	return nil
}

func (k sealKind) write(r *rig.Rig, authority *signingtest.Authority, softHSM string) (signing.Config, error) {
	dir, err := r.Folder()
	if err != nil {
		return signing.Config{}, err
	}
	key, err := k.generate()
	if err != nil {
		return signing.Config{}, err
	}
	if !k.onToken {
		return authority.NewSigner(key).Write(dir), nil
	}
	if err := os.Setenv("SOFTHSM2_CONF", filepath.Join(dir, "softhsm2.conf")); err != nil {
		return signing.Config{}, err
	}
	return authority.NewSigner(key).WriteToken(softHSM, dir), nil
}
