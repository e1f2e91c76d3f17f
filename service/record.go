package service

import (
	"context"
	"time"

	"vidimus/store"
	"vidimus/store/bucket"
)

const storeCheckInterval = time.Second

func (s *Service) openStore(ctx context.Context) (err error) {
	if s.Store, err = store.OpenFor(ctx, store.Serve, s.config.DataDir, s.config.Database); err != nil {
		return err
	}
	s.onStop(s.Store.Close)
	if err := bucket.Use(ctx, s.Store, s.config.Files); err != nil {
		return err
	}
	s.background(s.watchStore)
	return nil
}

// watchStore finds a full disk, lost files or a lost bucket although no call comes, and finds when that is over.
func (s *Service) watchStore(ctx context.Context) error {
	for logged := ""; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(storeCheckInterval):
		}
		switch err := s.Store.Check(ctx); {
		case err != nil && err.Error() != logged && ctx.Err() == nil:
			logged = err.Error()
			s.config.Log.Error("cannot store evidence", "error", err)
		case err == nil && logged != "":
			logged = ""
			s.config.Log.Info("can store evidence again")
		}
	}
}
