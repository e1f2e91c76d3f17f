package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"vidimus/internal/durable"
)

// Backup writes a consistent copy of dataDir's database into the folder target, while a service may be writing.
// The copy gets its name last, so a backup that was cut short cannot be taken for a whole one.
func Backup(ctx context.Context, dataDir, target string, progress Progress) (err error) {
	source, err := filepath.Abs(filepath.Join(dataDir, FileName))
	if err != nil {
		return err
	}
	pool, err := sqlitePool(source, 1)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pool.Close()) }()
	total, err := queryValue[int64](ctx, direct{pool},
		`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`)
	if err != nil {
		return err
	}
	partial, err := filepath.Abs(filepath.Join(target, FileName+".partial"))
	if err != nil {
		return err
	}
	if err := durable.WriteFile(partial, nil, 0o600); err != nil {
		return err
	}

	copied := make(chan error, 1)
	go func() {
		_, err := pool.ExecContext(ctx, `VACUUM INTO $1`, partial)
		copied <- err
	}()
	if err := errors.Join(watchSize(partial, total, progress, copied), durable.Sync(partial)); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return errors.Join(os.Rename(partial, filepath.Join(target, FileName)), durable.Sync(target))
}

func watchSize(path string, total int64, progress Progress, copied <-chan error) error {
	for {
		select {
		case err := <-copied:
			progress(total, total)
			return err
		case <-time.After(100 * time.Millisecond):
			if file, err := os.Stat(path); err == nil {
				progress(min(file.Size(), total), total)
			}
		}
	}
}
