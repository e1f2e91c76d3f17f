package service

import (
	"context"

	"vidimus/store"
)

func (s *Service) openStore(ctx context.Context) (err error) {
	if s.Store, err = store.Open(ctx, s.config.DataDir, s.config.Database); err != nil {
		return err
	}
	s.onStop(s.Store.Close)
	if s.config.Database != "" {
		return nil
	}
	release, err := store.Occupy(s.config.DataDir)
	if err == nil {
		s.onStop(release)
	}
	return err
}
