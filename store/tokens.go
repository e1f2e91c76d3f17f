package store

import (
	"context"
	"time"
)

// TokenLife is how long a bearer token is valid.
const TokenLife = time.Hour

// IssueToken returns a new bearer token, or ErrNotFound for an unknown or disabled client or a wrong secret.
func (s *Store) IssueToken(ctx context.Context, clientID, secret string, now time.Time) (string, error) {
	if !isID(clientID) {
		return "", ErrNotFound
	}
	// The token takes the epoch read with the secret, so a rotation between this read and the write still ends it.
	epoch, err := queryValue[int64](ctx, s.db.reader(),
		`SELECT token_epoch FROM clients WHERE id = $1 AND secret_digest = $2 AND disabled = 0`, clientID, digest(secret))
	if err != nil {
		return "", err
	}
	token := newSecret("vt_")
	_, err = s.writeOne(ctx, `INSERT INTO tokens (digest, client_id, token_epoch, expires_at) VALUES ($1, $2, $3, $4)`,
		digest(token), clientID, epoch, now.Add(TokenLife).UnixMicro())
	return token, err
}

// ClientByToken returns a live token's client as it is now, or ErrNotFound.
func (s *Store) ClientByToken(ctx context.Context, token string, now time.Time) (client Client, err error) {
	err = queryOne(ctx, s.db.reader(), client.scan, `
		SELECT `+clientColumns+` FROM tokens t JOIN clients c ON c.id = t.client_id AND c.token_epoch = t.token_epoch
		WHERE t.digest = $1 AND t.expires_at > $2`, digest(token), now.UnixMicro())
	return client, err
}
