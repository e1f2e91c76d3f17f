package store

import (
	"context"
	"database/sql"
	"time"

	"vidimus/scope"
)

// TokenLife is how long a bearer token is valid.
const TokenLife = time.Hour

// Grant is what a secret or a token allows. A token or a link that is made from it takes its epoch, so a rotation
// between the read and that write still ends it.
type Grant struct {
	CredentialID string
	Scopes       scope.Set
	epoch        int64
}

// GrantBySecret returns ErrNotFound for an unknown or revoked credential, a disabled client or a wrong secret.
func (s *Store) GrantBySecret(ctx context.Context, credentialID, secret string) (grant Grant, err error) {
	if !isID(credentialID) {
		return grant, ErrNotFound
	}
	err = queryOne(ctx, s.db.reader(), func(row *sql.Rows) error { return row.Scan(&grant.CredentialID, &grant.Scopes, &grant.epoch) }, `
		SELECT k.id, k.scopes, k.epoch FROM credentials k JOIN clients c ON c.id = k.client_id
		WHERE k.id = $1 AND k.secret_digest = $2 AND k.revoked = 0 AND c.disabled = 0`, credentialID, digest(secret))
	return grant, err
}

// IssueToken returns a new bearer token.
func (s *Store) IssueToken(ctx context.Context, grant Grant, now time.Time) (string, error) {
	token := newSecret("vt_")
	_, err := s.writeOne(ctx, `INSERT INTO tokens (digest, credential_id, epoch, scopes, expires_at) VALUES ($1, $2, $3, $4, $5)`,
		digest(token), grant.CredentialID, grant.epoch, int64(grant.Scopes), now.Add(TokenLife).UnixMicro())
	return token, err
}

// ClientByToken returns a live token's client as it is now, and what the token allows, or ErrNotFound.
func (s *Store) ClientByToken(ctx context.Context, token string, now time.Time) (client Client, grant Grant, err error) {
	err = queryOne(ctx, s.db.reader(), func(row *sql.Rows) error {
		return row.Scan(append(client.fields(), &grant.CredentialID, &grant.Scopes, &grant.epoch)...)
	}, `SELECT `+clientColumns+`, t.credential_id, t.scopes, t.epoch
		FROM tokens t JOIN credentials k ON k.id = t.credential_id AND k.epoch = t.epoch JOIN clients c ON c.id = k.client_id
		WHERE t.digest = $1 AND t.expires_at > $2 AND c.disabled = 0`, digest(token), now.UnixMicro())
	return client, grant, err
}
