package signing

import (
	"context"
	"crypto/x509"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"vidimus/signing/identity"
	"vidimus/signing/internal/chain"
	"vidimus/signing/internal/cms"
	"vidimus/signing/internal/revocation"
)

// checkVerifiable returns why seals of that identity and level would not verify, or could not be made.
func checkVerifiable(id *identity.Identity, level Level) error {
	if err := id.CheckTime(time.Now()); err != nil {
		return err
	}
	return checkChain(id.Chain, id.Given, level)
}

// checkTSA does the same for a timestamp server, whose chain the long-term levels embed.
func (u longTermUpdater) checkTSA(ctx context.Context, token *cms.Token, known []*x509.Certificate) error {
	certs, err := u.authorities.Chain(ctx, token.Signer, slices.Concat(token.Certificates, known))
	if err == nil {
		err = checkChain(certs, nil, LevelLT)
	}
	if err != nil {
		return fmt.Errorf("the timestamp server's chain: %w", err)
	}
	return nil
}

// checkChain makes the check that `verify` makes for a reader who trusts the chain's last certificate.
func checkChain(certs, given []*x509.Certificate, level Level) error {
	top := certs[len(certs)-1:]
	err := chain.CheckEnd(top[0], given)
	if err == nil {
		_, err = chain.NewIssuers(certs).Verify(certs[0], chain.NewPool(top), time.Now())
	}
	if err != nil {
		return fmt.Errorf("what %q signs would not verify: %w", chain.Name(certs[0]), err)
	}
	for _, cert := range certs[:len(certs)-1] {
		if err := revocation.CheckSources(cert); err != nil && level.includes(LevelLT) {
			return fmt.Errorf("B-LT and B-LTA need revocation data: %w", err)
		} else if err != nil {
			slog.Warn("a revocation would go unnoticed", "reason", err)
		}
	}
	return nil
}
