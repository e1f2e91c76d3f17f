package issuer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"vidimus/evidence"
	"vidimus/store"
	"vidimus/worker"
)

// fromCache returns the client's recent evidence of this very document, if a worker would still make it
// the same way. Otherwise the Result is zero.
func (a *attempt) fromCache(ctx context.Context, document *evidence.Document) (Result, error) {
	if a.Fresh || document.Reference == "" || a.config.CacheLife <= 0 {
		return Result{}, nil
	}
	entry, err := a.config.Record.Cached(ctx, a.Client.ID, document.Fingerprint)
	if errors.Is(err, store.ErrNotFound) {
		return Result{}, nil
	}
	if err != nil {
		return Result{}, err
	}
	sameEdition := func(seal worker.Seal) bool {
		return bytes.Equal(entry.RenderConfigHash, a.edition(&a.Client, seal.Certificate, seal.Level))
	}
	if a.config.Now().Sub(entry.CompletedAt) >= a.config.CacheLife || !slices.ContainsFunc(a.Fleet().Seals, sameEdition) {
		return Result{}, nil
	}
	stored, err := a.config.Record.Evidence(ctx, a.Client.ID, entry.ID)
	if err != nil || stored.Status != store.Completed {
		return Result{}, err
	}
	return Result{Evidence: stored, Cached: true}, nil
}

// edition digests the settings that decide how a document is drawn and sealed.
func (i *Issuer) edition(client *store.Client, certificate, level string) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %x %q %q %q",
		client.Name, client.DisplayName, client.Color, client.LogoDigest, i.config.PublicURL, certificate, level))
	return sum[:]
}
