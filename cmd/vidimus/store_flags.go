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

// storeFlags name an installation of either kind.
type storeFlags struct {
	dataFlag
	Database string `placeholder:"URL" help:"A PostgreSQL database (postgres://…) to use instead of the one in the data folder."`
}

// open runs use on the installation.
func (s storeFlags) open(ctx context.Context, access store.Access, use func(*store.Store) error) error {
	record, err := store.OpenFor(ctx, access, s.Data, s.Database)
	if err == nil {
		err = errors.Join(use(record), record.Close())
	}
	if errors.Is(err, store.ErrNoInstallation) {
		return fmt.Errorf("%w: name its folder with --data, or its PostgreSQL database with --database", err)
	}
	return err
}

// with creates the installation if need be.
func (s storeFlags) with(ctx context.Context, use func(*store.Store) error) error {
	return s.open(ctx, store.Create, use)
}

// withExisting changes an installation that is there already.
func (s storeFlags) withExisting(ctx context.Context, use func(*store.Store) error) error {
	return s.open(ctx, store.Change, use)
}
