package issuer

import "context"

// Roots returns, in DER, every root that this service's seals chain to: the living workers' and all earlier ones.
func (i *Issuer) Roots(ctx context.Context) ([][]byte, error) {
	for _, seal := range i.Fleet().Seals {
		if err := i.recordRoot(ctx, seal.Root); err != nil {
			return nil, err
		}
	}
	return i.config.Record.Roots(ctx)
}

func (i *Issuer) recordRoot(ctx context.Context, root []byte) error {
	if _, known := i.roots.Load(string(root)); known || len(root) == 0 {
		return nil
	}
	if err := i.config.Record.AddRoot(ctx, root); err != nil {
		return err
	}
	i.roots.Store(string(root), true)
	return nil
}
