package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"strings"
	"time"

	"vidimus/scope"
)

// Credential is an id and a secret by which a client gets tokens. The client's own has its id, and every scope.
type Credential struct {
	ID, Label string
	Scopes    scope.Set
	Revoked   bool
}

// CreatedAt is when the credential was made.
func (c *Credential) CreatedAt() time.Time {
	at, _ := idTime(c.ID)
	return at
}

const credentialColumns = `id, label, scopes, revoked`

func (c *Credential) scan(row *sql.Rows) error {
	return row.Scan(&c.ID, &c.Label, &c.Scopes, &c.Revoked)
}

// AddCredential gives a client a further credential, and returns its secret, which is not kept.
func (s *Store) AddCredential(ctx context.Context, clientID, label string, scopes scope.Set) (added Credential, secret string, err error) {
	added, secret = Credential{ID: s.NewID(time.Now()), Label: label, Scopes: scopes}, newSecret("vs_")
	return added, secret, s.db.write(ctx, func(tx session) error { return added.insert(ctx, tx, clientID, secret) })
}

func (c *Credential) insert(ctx context.Context, tx session, clientID, secret string) error {
	_, err := tx.exec(ctx, `INSERT INTO credentials (id, client_id, secret_digest, epoch, scopes, label) VALUES ($1, $2, $3, 0, $4, $5)`,
		c.ID, clientID, digest(secret), int64(c.Scopes), c.Label)
	return err
}

// Credentials lists a client's credentials, oldest first. Revoked ones stay, since the log names them.
func (s *Store) Credentials(ctx context.Context, clientID string) ([]Credential, error) {
	if err := s.requireLatestFormat(ctx); err != nil {
		return nil, err
	}
	return queryAll(ctx, s.db.reader(), (*Credential).scan, `SELECT `+credentialColumns+` FROM credentials WHERE client_id = $1 ORDER BY id`, clientID)
}

// RevokeCredential ends a further credential with its tokens and links, or returns ErrNotFound.
func (s *Store) RevokeCredential(ctx context.Context, clientID, id string) (revoked Credential, err error) {
	if !isID(id) {
		return revoked, ErrNotFound
	}
	err = s.db.write(ctx, func(tx session) error {
		return queryOne(ctx, tx, revoked.scan, `UPDATE credentials SET revoked = 1, epoch = epoch + 1
			WHERE id = $2 AND client_id = $1 AND id <> client_id RETURNING `+credentialColumns, clientID, id)
	})
	return revoked, err
}

// RotateSecret gives a client a new secret of its own, and ends the old one with its tokens and links.
func (s *Store) RotateSecret(ctx context.Context, name string) (client Client, secret string, err error) {
	secret = newSecret("vs_")
	err = s.db.write(ctx, func(tx session) error {
		if err := queryOne(ctx, tx, client.scan, selectClientByName, name); err != nil {
			return err
		}
		_, err := tx.exec(ctx, `UPDATE credentials SET secret_digest = $2, epoch = epoch + 1 WHERE id = $1`, client.ID, digest(secret))
		return err
	})
	return client, secret, err
}

// newSecret returns 260 random bits. That is too many to guess, so a fast digest protects them as well as a slow one.
func newSecret(prefix string) string { return prefix + strings.ToLower(rand.Text()+rand.Text()) }
