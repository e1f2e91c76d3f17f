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
func (c *call) fromCache(ctx context.Context, document *evidence.Document) (Result, error) {
	if c.Fresh || document.Reference == "" || c.config.CacheLife <= 0 {
		return Result{}, nil
	}
	entry, err := c.config.Store.Cached(ctx, c.Client.ID, document.Fingerprint)
	if errors.Is(err, store.ErrNotFound) {
		return Result{}, nil
	}
	if err != nil {
		return Result{}, err
	}
	sameConfig := func(seal worker.Seal) bool {
		return bytes.Equal(entry.RenderConfigHash, c.renderConfigHash(&c.Client, seal.Certificate, seal.Level))
	}
	// Evidence dated far ahead, by a clock that was wrong, is of no known age.
	if c.config.Now().Sub(entry.CompletedAt).Abs() >= c.config.CacheLife || !slices.ContainsFunc(c.Fleet().Seals, sameConfig) {
		return Result{}, nil
	}
	stored, err := c.config.Store.Evidence(ctx, c.Client.ID, entry.ID)
	if err != nil || stored.Status != store.Completed {
		return Result{}, err
	}
	return Result{Evidence: stored, Cached: true}, nil
}

// renderConfigHash digests the settings that decide how a document is drawn and sealed.
func (i *Issuer) renderConfigHash(client *store.Client, certificate, level string) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %x %q %q %q",
		client.Name, client.DisplayName, client.Color, client.LogoDigest, i.config.PublicURL, certificate, level))
	return sum[:]
}
