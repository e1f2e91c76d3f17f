package store

import "context"

// AddRoot remembers a certificate, in DER, that this service's seals chain to.
func (s *Store) AddRoot(ctx context.Context, certificate []byte) error {
	_, err := s.writeOne(ctx, `INSERT INTO roots (digest, certificate) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		digest(certificate), certificate)
	return err
}

// Roots returns every root, present and past, in DER.
func (s *Store) Roots(ctx context.Context) ([][]byte, error) {
	return queryAll(ctx, s.db.reader(), scanValue[[]byte], `SELECT certificate FROM roots ORDER BY digest`)
}
