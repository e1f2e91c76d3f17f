package main

import (
	"context"
	"errors"
	"fmt"

	"vidimus/store"
	"vidimus/store/bucket"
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

// pdfFlags name an installation together with its PDFs.
type pdfFlags struct {
	storeFlags
	Files string `placeholder:"URL" help:"The installation's bucket (s3://…, azblob://… or file://…), if it has one."`
}

func (p pdfFlags) open(ctx context.Context, access store.Access, use func(*store.Store) error) error {
	return p.storeFlags.open(ctx, access, func(record *store.Store) error {
		if err := bucket.Use(ctx, record, p.Files); errors.Is(err, bucket.ErrURL) {
			return usageError{err}
		} else if err != nil {
			return err
		}
		return use(record)
	})
}
