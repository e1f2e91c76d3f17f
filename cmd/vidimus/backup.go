package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"vidimus/internal/durable"
	"vidimus/store"
)

type backupCommand struct {
	Path string `arg:"" help:"A new or empty folder for the copy."`
	storeFlags
}

func (backupCommand) Help() string {
	return `It may run while the service does. The copy holds the signing key: guard it as you do the data folder.
To restore it, serve from it.

Examples:

	vidimus backup /backups/vidimus-monday
	vidimus serve --data /backups/vidimus-monday`
}

func (c backupCommand) Run(ctx context.Context) error {
	if c.Database != "" {
		return usageError{errors.New("back up PostgreSQL with its own tool: pg_dump --format=custom --file=vidimus.dump URL")}
	}
	if err := c.mustExist(); err != nil {
		return err
	}
	if err := makeEmptyPrivateFolder(c.Path); err != nil {
		return err
	}
	if err := copyIdentity(c.Data, c.Path); err != nil {
		return err
	}
	bar := newProgressBar("Copying")
	err := store.Backup(ctx, c.Data, c.Path, bar.show)
	bar.finish()
	if err == nil {
		fmt.Printf("Backed up to %s. Check it with: vidimus audit --data %[1]s\n", c.Path)
	}
	return err
}

func makeEmptyPrivateFolder(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty: name a new folder, so that no earlier backup is lost", path)
	}
	return errors.Join(os.Chmod(path, 0o700), durable.Sync(filepath.Dir(filepath.Clean(path))))
}

func copyIdentity(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".pem" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(from, entry.Name()))
		if err != nil {
			return err
		}
		if err := durable.WriteFile(filepath.Join(to, entry.Name()), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
