package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// MaxBrands is how many brands a client may have.
const MaxBrands = 10_000

// ErrTooManyBrands means that the client has MaxBrands already.
const ErrTooManyBrands = conflict("the client has as many brands as it may")

// Look is how evidence is headed: by a client's own settings, or by one of its brands.
type Look struct {
	DisplayName, Color string
	LogoDigest         []byte // nil without a logo
}

// Brand is a look that a document can choose by name.
type Brand struct {
	Name string
	Look
	Deleted bool // it stays only for calls that were accepted before
}

const brandColumns = `name, display_name, color, logo_digest, kept_before <> ''`

func (b *Brand) fields() []any {
	return []any{&b.Name, &b.DisplayName, &b.Color, &b.LogoDigest, &b.Deleted}
}

func (b *Brand) scan(row *sql.Rows) error { return row.Scan(b.fields()...) }

// PutBrand creates or replaces a brand, and fills in its LogoDigest.
func (s *Store) PutBrand(ctx context.Context, clientID string, brand *Brand, logo []byte) (created bool, err error) {
	logo, brand.LogoDigest = withDigest(logo)
	err = s.writeFor(ctx, clientWrite{flow: flow{accepting, clientID}, bytes: int64(len(logo))}, func(tx session) error {
		var others int
		err := queryOne(ctx, tx, func(row *sql.Rows) error { return row.Scan(&others, &created) }, `
			SELECT COUNT(*) FILTER (WHERE name <> $2), COUNT(*) FILTER (WHERE name = $2) = 0
			FROM brands WHERE client_id = $1 AND kept_before = ''`, clientID, brand.Name)
		if err != nil {
			return err
		}
		if created && others >= MaxBrands {
			return ErrTooManyBrands
		}
		_, err = tx.exec(ctx, `
			INSERT INTO brands (client_id, name, display_name, color, kept_before, logo_digest, logo) VALUES ($1, $2, $3, $4, '', $5, $6)
			ON CONFLICT (client_id, name) DO UPDATE SET display_name = $3, color = $4, kept_before = '', logo_digest = $5, logo = $6`,
			clientID, brand.Name, brand.DisplayName, brand.Color, brand.LogoDigest, logo)
		return err
	})
	return created, err
}

// withDigest returns a logo as it is stored: nil, with no digest, if it is empty.
func withDigest(logo []byte) (_, logoDigest []byte) {
	if len(logo) == 0 {
		return nil, nil
	}
	return logo, digest(logo)
}

// Brand returns a brand that exists, or ErrNotFound.
func (s *Store) Brand(ctx context.Context, clientID, name string) (brand Brand, err error) {
	err = queryOne(ctx, s.db.reader(), brand.scan,
		`SELECT `+brandColumns+` FROM brands WHERE client_id = $1 AND name = $2 AND kept_before = ''`, clientID, name)
	return brand, err
}

// BrandWithLogo returns a brand, which may be deleted, and the logo that its LogoDigest describes.
func (s *Store) BrandWithLogo(ctx context.Context, clientID, name string) (brand Brand, logo []byte, err error) {
	err = queryOne(ctx, s.db.reader(), func(row *sql.Rows) error { return row.Scan(append(brand.fields(), &logo)...) },
		`SELECT `+brandColumns+`, logo FROM brands WHERE client_id = $1 AND name = $2`, clientID, name)
	return brand, logo, err
}

// Brands lists up to limit of a client's brands, in the order of their names' bytes, beginning after the one given.
func (s *Store) Brands(ctx context.Context, clientID, after string, limit int) ([]Brand, error) {
	return queryAll(ctx, s.db.reader(), (*Brand).scan,
		`SELECT `+brandColumns+` FROM brands WHERE client_id = $1 AND name > $2 AND kept_before = '' ORDER BY name LIMIT $3`, clientID, after, limit)
}

// acceptanceLag is how long after a brand's deletion a call that found it may still come to be stored.
const acceptanceLag = 10 * time.Minute

// DeleteBrand keeps new documents from choosing a brand, or returns ErrNotFound. Those accepted are still drawn with it.
func (s *Store) DeleteBrand(ctx context.Context, clientID, name string, now time.Time) error {
	deleted, err := s.writeOne(ctx, `UPDATE brands SET kept_before = $3 WHERE client_id = $1 AND name = $2 AND kept_before = ''`,
		clientID, name, firstIDAt(now.Add(acceptanceLag)))
	if err == nil && deleted == 0 {
		return ErrNotFound
	}
	return err
}

// sweepBrands removes the deleted brands that no pending call can need.
func (s *Store) sweepBrands(ctx context.Context, now time.Time) error {
	oldest, err := queryValue[string](ctx, s.db.reader(), `SELECT id FROM calls WHERE status = 'pending' ORDER BY id LIMIT 1`)
	if errors.Is(err, ErrNotFound) {
		oldest = firstIDAt(now)
	} else if err != nil {
		return err
	}
	// A few at a time, since each may hold a megabyte.
	return repeatWhileFull(ctx, s, `DELETE FROM brands WHERE kept_before <> '' AND (client_id, name) IN (
		SELECT client_id, name FROM brands WHERE kept_before <> '' AND kept_before <= $1 LIMIT $2)`, min(oldest, firstIDAt(now)), 4)
}
