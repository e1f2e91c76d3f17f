package issuer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"vidimus/store"
	"vidimus/worker"
)

// fromCache returns the client's recent evidence of this very document, if a worker would still make it
// the same way. Otherwise the Result is zero.
func (c *call) fromCache(ctx context.Context, document *store.Submission, look store.Look) (Result, error) {
	if c.Fresh || !document.Cacheable() || c.config.CacheLife <= 0 {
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
		return bytes.Equal(entry.RenderConfigHash, c.renderConfigHash(c.Client.Name, look, seal.Certificate, seal.Level))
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
func (i *Issuer) renderConfigHash(client string, look store.Look, certificate, level string) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %x %q %q %q",
		client, look.DisplayName, look.Color, look.LogoDigest, i.config.PublicURL, certificate, level))
	return sum[:]
}
