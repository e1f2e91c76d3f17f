package store

import (
	"context"
	"errors"
	"fmt"
)

// Access is what a process means to do with an installation. All but Read bring the schema up to date, which is
// refused while an older version is serving.
type Access int

const (
	// Read creates and changes nothing, and takes the schema as it finds it.
	Read Access = iota
	// Change needs an installation that exists.
	Change
	// Create makes the installation if need be.
	Create
	// Serve is Create, and makes this process the only front of a data folder.
	Serve
	// Move is Change, and keeps every front out of a data folder.
	Move
)

func (a Access) creates() bool   { return a == Create || a == Serve }
func (a Access) exclusive() bool { return a == Serve || a == Move }

// ErrNoInstallation keeps a mistyped folder or database from passing for a new, empty installation.
var ErrNoInstallation = errors.New("there is no installation")

// OpenFor opens PostgreSQL if url is given, and otherwise the SQLite database in dataDir.
func OpenFor(ctx context.Context, access Access, dataDir, url string) (*Store, error) {
	var db database
	var err error
	if url != "" {
		db, err = openPostgres(ctx, access, url)
	} else {
		db, err = openSQLite(ctx, access, dataDir)
	}
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return &Store{db: db, access: access}, nil
}

// Open is OpenFor with Create.
func Open(ctx context.Context, dataDir, url string) (*Store, error) {
	return OpenFor(ctx, Create, dataDir, url)
}
