package main

import (
	"context"
	"errors"
	"fmt"

	"vidimus/store"
)

// dataFlag names an embedded installation.
type dataFlag struct {
	Data string `default:"./data" placeholder:"DIR" help:"The data folder (./data)."`
}

// mustExist keeps a mistyped folder from quietly becoming a new, empty installation.
func (d dataFlag) mustExist() error {
	if !store.Exists(d.Data) {
		return fmt.Errorf("there is no installation in %s: name its folder with --data, or its PostgreSQL database with --database", d.Data)
	}
	return nil
}

// storeFlags name an installation of either kind.
type storeFlags struct {
	dataFlag
	Database string `placeholder:"URL" help:"A PostgreSQL database (postgres://…) to use instead of the one in the data folder."`
}

// with runs use on the installation, which it creates if need be.
func (s storeFlags) with(ctx context.Context, use func(*store.Store) error) error {
	record, err := store.Open(ctx, s.Data, s.Database)
	if err != nil {
		return err
	}
	return errors.Join(use(record), record.Close())
}

// withExisting runs use on an installation that is there already.
func (s storeFlags) withExisting(ctx context.Context, use func(*store.Store) error) error {
	if s.Database == "" {
		if err := s.mustExist(); err != nil {
			return err
		}
	}
	return s.with(ctx, use)
}
