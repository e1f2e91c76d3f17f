package service

import (
	"context"

	"vidimus/store"
)

func (s *Service) openStore(ctx context.Context) (err error) {
	if s.Store, err = store.OpenFor(ctx, store.Serve, s.config.DataDir, s.config.Database); err != nil {
		return err
	}
	s.onStop(s.Store.Close)
	return nil
}
