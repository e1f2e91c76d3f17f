package main

import (
	"context"
	"errors"
	"fmt"

	"vidimus/store"
)

type backupCommand struct {
	Path string `arg:"" help:"A new or empty folder for the copy."`
	pdfFlags
}

func (backupCommand) Help() string {
	return `It may run while the service does. The copy holds the signing key: guard it as you do the data folder.
It holds its own PDFs, also those of a bucket. To restore it, serve from it.

Examples:

	vidimus backup /backups/vidimus-monday
	vidimus serve --data /backups/vidimus-monday`
}

func (c backupCommand) Run(ctx context.Context) error {
	if c.Database != "" {
		return usageError{errors.New("back up PostgreSQL with its own tool: pg_dump --format=custom --file=vidimus.dump URL")}
	}
	err := c.open(ctx, store.Read, func(record *store.Store) error {
		bar := newProgressBar("Copying")
		defer bar.finish()
		return record.Backup(ctx, c.Path, bar.show)
	})
	if err == nil {
		fmt.Printf("Backed up to %s. Check it with: vidimus audit --data %[1]s\n", c.Path)
	}
	return err
}
