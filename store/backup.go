package store

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"vidimus/internal/durable"
)

// Backup copies a data folder's database, PDFs and identity into a new or empty folder, while a service may be writing.
// The database's copy is begun first and named last, so a backup that was cut short cannot be taken for a whole
// one, nor for a new installation.
func (s *Store) Backup(ctx context.Context, folder string, progress Progress) error {
	source, ok := s.db.(*sqlite)
	if !ok {
		return errors.New("the source is not a data folder")
	}
	total, err := queryValue[int64](ctx, direct{source.readPool},
		`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`)
	if err != nil {
		return err
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	if err := makeEmptyPrivateFolder(folder); err != nil {
		return err
	}
	partial := dataDir(folder).path(partialName)
	copied := make(chan error, 1)
	go func() { copied <- copyDatabase(ctx, direct{source.readPool}, partial) }()
	if err := watchSize(partial, total, progress, copied); err != nil {
		return err
	}
	findings, err := s.finishCopy(ctx, partial, progress)
	if err != nil {
		return err
	}
	if err := errors.Join(source.checkUnchanged(), copyIdentity(string(source.dir), folder)); err != nil {
		return err
	}
	err = errors.Join(os.Rename(partial, dataDir(folder).path(FileName)), durable.Sync(folder))
	if err == nil && len(findings) > 0 {
		return fmt.Errorf("the backup was made, but lacks these PDFs:\n%s", strings.Join(findings, "\n"))
	}
	return err
}

// finishCopy makes the copy at path stand by itself.
func (s *Store) finishCopy(ctx context.Context, path string, progress Progress) (findings []string, err error) {
	format, err := s.format(ctx)
	if err != nil {
		return nil, err
	}
	pool, err := sqlitePool(path, 1, url.Values{"_pragma": {"secure_delete(1)", "journal_mode(MEMORY)", "synchronous(OFF)"}})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, pool.Close(), durable.Sync(path)) }()
	if format >= formatWithLedger { // however soon it is restored, it may lack a hold, so its expiry must wait
		_, err = pool.ExecContext(ctx, `UPDATE expiry SET swept_at = 1`)
	}
	if err != nil || s.bucketID == "" {
		return nil, err
	}
	return s.fetchPDFs(ctx, pool, progress)
}

// fetchPDFs gives a copy its own PDFs, and makes it forget the bucket, so that it never writes there.
func (s *Store) fetchPDFs(ctx context.Context, pool *sql.DB, progress Progress) (findings []string, err error) {
	if _, err := pool.ExecContext(ctx, `DELETE FROM objects WHERE in_bucket = 1; UPDATE installation SET bucket_id = ''`); err != nil {
		return nil, err
	}
	const lacking = `EXISTS (SELECT 1 FROM pdfs p WHERE p.evidence_id = e.id AND p.content IS NULL)
		AND NOT EXISTS (SELECT 1 FROM objects o WHERE o.evidence_id = e.id AND o.state = 'kept')`
	total, err := queryValue[int64](ctx, direct{pool}, `SELECT COUNT(*) FROM evidence e WHERE status = 'completed' AND `+lacking)
	if err != nil {
		return nil, err
	}
	backup, done := &Store{db: &sqlite{readPool: pool}}, int64(0)
	return backup.eachPDF(ctx, lacking, func(evidence Evidence) error {
		file := s.OpenPDF(ctx, &evidence)
		defer file.Close()
		content := bufio.NewReaderSize(file, int(min(evidence.Size, PieceBytes)))
		_, _ = content.Peek(content.Size()) // outside the copy's one connection; an error comes again
		err := transact(ctx, pool, func(tx session) error {
			return keepInPieces(ctx, tx, newObject(evidence.ID, evidence.ClientID, rolePDF, evidence.Size, time.Now()), content)
		})
		if errors.Is(err, ErrErased) { // since the database was copied
			return s.eraseInCopy(ctx, pool, evidence.ID)
		}
		return err
	}, func() {
		done++
		progress(done, total)
	})
}

// eraseInCopy repeats an erasure that the service has made.
func (s *Store) eraseInCopy(ctx context.Context, pool *sql.DB, id string) error {
	erased, err := s.EvidenceByID(ctx, id)
	if err != nil {
		return err
	}
	return transact(ctx, pool, func(tx session) error { return repeatErasure(ctx, tx, &erased, erased.ErasedAt) })
}

// copyDatabase writes a consistent copy to path, or nothing.
func copyDatabase(ctx context.Context, from session, path string) error {
	if err := durable.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	_, err := from.exec(ctx, `VACUUM INTO $1`, path)
	if err = errors.Join(err, durable.Sync(path)); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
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
