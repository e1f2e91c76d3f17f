package store

import (
	"context"
	"crypto/rand"
	"database/sql"
)

// RootStatus says what the installation does with a root.
type RootStatus string

// Only workers under an accepted root get jobs. A retired root is still published, and a forgotten one is not.
const (
	RootAccepted  RootStatus = "accepted"
	RootRetired   RootStatus = "retired"
	RootForgotten RootStatus = "forgotten"
)

// Root is a certificate that this installation's seals chain to, or once did.
type Root struct {
	Certificate []byte // DER
	Status      RootStatus
}

// AddRoot accepts a certificate, in DER, unless the record knows it already: a retired one stays retired.
func (s *Store) AddRoot(ctx context.Context, certificate []byte) error {
	_, err := s.writeOne(ctx, `INSERT INTO roots (digest, certificate) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		digest(certificate), certificate)
	return err
}

// AddFirstRoot accepts a certificate only if the record has never had a root.
func (s *Store) AddFirstRoot(ctx context.Context, certificate []byte) error {
	return s.db.write(ctx, func(tx session) error {
		if _, err := lockInstallation(ctx, tx); err != nil {
			return err
		}
		_, err := tx.exec(ctx, `INSERT INTO roots (digest, certificate) SELECT $1, $2 WHERE NOT EXISTS (SELECT 1 FROM roots)
			ON CONFLICT DO NOTHING`, digest(certificate), certificate)
		return err
	})
}

// SetRoot gives a root that status, and adds it if need be.
func (s *Store) SetRoot(ctx context.Context, root Root) error {
	_, err := s.writeOne(ctx, `INSERT INTO roots (digest, certificate, status) VALUES ($1, $2, $3)
		ON CONFLICT (digest) DO UPDATE SET status = excluded.status`, digest(root.Certificate), root.Certificate, string(root.Status))
	return err
}

// AllRoots returns every root that the record has had. It reads every format: the first has no status.
func (s *Store) AllRoots(ctx context.Context) ([]Root, error) {
	return queryAll(ctx, s.db.reader(), func(root *Root, row *sql.Rows) error {
		root.Status = RootAccepted
		columns, _ := row.Columns() // Scan reports the same error
		return row.Scan([]any{new([]byte), &root.Certificate, &root.Status}[:len(columns)]...)
	}, `SELECT * FROM roots ORDER BY digest`)
}

// Roots returns the roots to publish, present and past, in DER.
func (s *Store) Roots(ctx context.Context) ([][]byte, error) {
	return queryAll(ctx, s.db.reader(), scanValue[[]byte], `SELECT certificate FROM roots WHERE status <> 'forgotten' ORDER BY digest`)
}

// InstallationID tells this record from any other. Its backups and its transfer keep it.
func (s *Store) InstallationID(ctx context.Context) (id string, err error) {
	err = s.db.write(ctx, func(tx session) error {
		id, err = lockInstallation(ctx, tx)
		return err
	})
	return id, err
}

// lockInstallation holds the installation's row until the transaction ends, and returns its id.
func lockInstallation(ctx context.Context, tx session) (string, error) {
	_, err := tx.exec(ctx, `INSERT INTO installation (singleton, id) VALUES (1, $1) ON CONFLICT (singleton) DO UPDATE SET singleton = 1`, rand.Text())
	if err != nil {
		return "", err
	}
	return queryValue[string](ctx, tx, `SELECT id FROM installation`)
}

// HasRoot reports whether the record has ever had a root. It reads every format.
func (s *Store) HasRoot(ctx context.Context) (bool, error) {
	count, err := queryValue[int64](ctx, s.db.reader(), `SELECT COUNT(*) FROM roots`)
	return count > 0, err
}
