package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"vidimus/store"
)

type migrateCommand struct {
	dataFlag
	Database string `placeholder:"URL" help:"The empty PostgreSQL database (postgres://…) to move to. With --files, the installation's own."`
	Files    string `placeholder:"URL" help:"The bucket (s3://…, azblob://… or file://…) to move the PDFs to."`
}

func (migrateCommand) Help() string {
	return `To PostgreSQL: stop the service first. Everything moves or nothing does; PDFs in a bucket stay there.
The data folder keeps its copy, which commands then refuse as out of date.
The signing identity stays there: give it to the workers.

To a bucket: restart the service with --files first. The move then runs beside it.
It may be interrupted, and goes on when it is run again.

Examples:

	vidimus migrate --data ./data --database postgres://vidimus@db.example/vidimus
	vidimus migrate --data ./data --files 's3://evidence?region=eu-central-1'`
}

// Validate is called by the flag parser.
func (c migrateCommand) Validate() error {
	if c.Database == "" && c.Files == "" {
		return errors.New("say where to move: --database or --files")
	}
	return nil
}

func (c migrateCommand) Run(ctx context.Context) error {
	if c.Files == "" {
		return c.moveRecord(ctx)
	}
	err := pdfFlags{storeFlags{c.dataFlag, c.Database}, c.Files}.open(ctx, store.Change, func(record *store.Store) error {
		bar := newProgressBar("Moving")
		moved, findings, err := record.MovePDFs(ctx, bar.show)
		bar.finish()
		fmt.Printf("PDFs moved to the bucket: %d.\n", moved)
		if err != nil {
			return fmt.Errorf("run this again to move the rest: %w", err)
		}
		if len(findings) > 0 {
			return fmt.Errorf("these could not be moved:\n%s", strings.Join(findings, "\n"))
		}
		return nil
	})
	if errors.Is(err, store.ErrNoInstallation) && c.Database != "" {
		return fmt.Errorf("%w. To move a data folder there, leave out --files and VIDIMUS_FILES", err)
	}
	return err
}

func (c migrateCommand) moveRecord(ctx context.Context) error {
	return storeFlags{dataFlag: c.dataFlag}.open(ctx, store.Move, func(from *store.Store) error {
		return storeFlags{Database: c.Database}.with(ctx, func(to *store.Store) error {
			bar := newProgressBar("Moving")
			rows, err := store.Transfer(ctx, from, to, bar.show)
			bar.finish()
			if err == nil {
				fmt.Printf("Moved %d rows. From now on give every command --database.\n", rows)
			}
			return err
		})
	})
}
