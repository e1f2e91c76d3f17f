package main

import (
	"context"
	"fmt"

	"vidimus/store"
)

type migrateCommand struct {
	dataFlag
	Database string `required:"" placeholder:"URL" help:"The empty PostgreSQL database (postgres://…) to move to."`
}

func (migrateCommand) Help() string {
	return `Stop the service first. Everything moves or nothing does.
The data folder keeps its copy, which commands then refuse as out of date.
The signing identity stays there: give it to the workers.

Examples:

	vidimus migrate --data ./data --database postgres://vidimus@db.example/vidimus`
}

func (c migrateCommand) Run(ctx context.Context) error {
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
