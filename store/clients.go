package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"time"

	"vidimus/scope"
)

// What a new client gets unless the operator says otherwise.
const (
	DefaultStandard = 600
	DefaultEvidence = 60
	DefaultPrice    = 1
)

// ErrNameTaken means that a client of that name exists.
const ErrNameTaken = conflict("a client of that name exists")

// Client is an application that may request evidence.
type Client struct {
	ID, Name           string
	Disabled           bool
	Standard, Evidence int // calls and documents a minute
	Price              int64
	WebhookURL         string
	WebhookSecret      string // as Standard Webhooks writes it: whsec_…
	Look

	KeepDays, EraseAfterDays int // defaults for each document's Retention; 0 for none
}

// Settings are what the operator may change. Nil leaves a setting as it is; an empty value removes it.
type Settings struct {
	Standard, Evidence             *int
	KeepDays, EraseAfterDays       *int
	Price                          *int64
	DisplayName, Color, WebhookURL *string
	WebhookSecret                  *string
	Logo                           *[]byte
	Disabled                       *bool
}

const (
	format1ClientColumns = `c.id, c.name, c.disabled, c.standard_limit, c.evidence_limit, c.price,
		c.webhook_url, c.webhook_secret, c.display_name, c.color, c.logo_digest`
	clientColumns = format1ClientColumns + `, c.keep_days, c.erase_after_days`
)

func (c *Client) fields() []any {
	return []any{&c.ID, &c.Name, &c.Disabled, &c.Standard, &c.Evidence, &c.Price,
		&c.WebhookURL, &c.WebhookSecret, &c.DisplayName, &c.Color, &c.LogoDigest, &c.KeepDays, &c.EraseAfterDays}
}

func (c *Client) scan(row *sql.Rows) error { return row.Scan(c.fields()...) }

// AddClient creates a client and returns its secret, which is not kept.
func (s *Store) AddClient(ctx context.Context, name string, settings Settings) (client Client, secret string, err error) {
	id, secret := s.NewID(time.Now()), newSecret("vs_")
	err = s.db.write(ctx, func(tx session) error {
		added, err := tx.exec(ctx, `
			INSERT INTO clients (id, name, disabled, standard_limit, evidence_limit, price, webhook_url, webhook_secret, display_name, color)
			VALUES ($1, $2, 0, $3, $4, $5, '', $6, '', '') ON CONFLICT (name) DO NOTHING`,
			id, name, DefaultStandard, DefaultEvidence, DefaultPrice, NewWebhookSecret())
		if err != nil {
			return err
		}
		if added == 0 {
			return ErrNameTaken
		}
		if err := (&Credential{ID: id, Scopes: scope.All}).insert(ctx, tx, id, secret); err != nil {
			return err
		}
		if _, err := tx.exec(ctx, `INSERT INTO ledgers (client_id, number, not_before) VALUES ($1, 0, 0)`, id); err != nil {
			return err
		}
		client, err = applySettings(ctx, tx, name, settings)
		return err
	})
	return client, secret, err
}

// SetClient changes a client's settings. Disabling it also ends the tokens and links of all its credentials.
func (s *Store) SetClient(ctx context.Context, name string, settings Settings) (client Client, err error) {
	err = s.db.write(ctx, func(tx session) error {
		client, err = applySettings(ctx, tx, name, settings)
		return err
	})
	return client, err
}

func applySettings(ctx context.Context, tx session, name string, settings Settings) (client Client, err error) {
	var disabled *int64
	if settings.Disabled != nil {
		disabled = new(flag(*settings.Disabled))
	}
	_, err = tx.exec(ctx, `
		UPDATE clients SET standard_limit = COALESCE($2, standard_limit), evidence_limit = COALESCE($3, evidence_limit),
			price = COALESCE($4, price), display_name = COALESCE($5, display_name), color = COALESCE($6, color),
			webhook_url = COALESCE($7, webhook_url), disabled = COALESCE($8, disabled),
			webhook_secret = COALESCE($9, webhook_secret), keep_days = COALESCE($10, keep_days),
			erase_after_days = COALESCE($11, erase_after_days)
		WHERE name = $1`,
		name, settings.Standard, settings.Evidence, settings.Price, settings.DisplayName, settings.Color,
		settings.WebhookURL, disabled, settings.WebhookSecret, settings.KeepDays, settings.EraseAfterDays)
	if err == nil && settings.Disabled != nil && *settings.Disabled {
		_, err = tx.exec(ctx, `UPDATE credentials SET epoch = epoch + 1 WHERE client_id = (SELECT id FROM clients WHERE name = $1)`, name)
	}
	if err == nil && settings.Logo != nil {
		logo, logoDigest := withDigest(*settings.Logo)
		_, err = tx.exec(ctx, `UPDATE clients SET logo = $2, logo_digest = $3 WHERE name = $1`, name, logo, logoDigest)
	}
	if err != nil {
		return client, err
	}
	return client, queryOne(ctx, tx, client.scan, selectClientByName, name)
}

const selectClientByName = `SELECT ` + clientColumns + ` FROM clients c WHERE c.name = $1`

// Clients lists every client by name, whatever the format.
func (s *Store) Clients(ctx context.Context) ([]Client, error) {
	format, err := s.format(ctx)
	if err != nil {
		return nil, err
	}
	columns := clientColumns
	if format < formatWithLedger {
		columns = format1ClientColumns + `, 0, 0`
	}
	return queryAll(ctx, s.db.reader(), (*Client).scan, `SELECT `+columns+` FROM clients c ORDER BY c.name`)
}

// Client returns the client with that id, or ErrNotFound.
func (s *Store) Client(ctx context.Context, id string) (client Client, err error) {
	err = queryOne(ctx, s.db.reader(), client.scan, `SELECT `+clientColumns+` FROM clients c WHERE c.id = $1`, id)
	return client, err
}

// ClientWithLogo returns a client and the logo that its LogoDigest describes.
func (s *Store) ClientWithLogo(ctx context.Context, id string) (client Client, logo []byte, err error) {
	err = queryOne(ctx, s.db.reader(), func(row *sql.Rows) error { return row.Scan(append(client.fields(), &logo)...) },
		`SELECT `+clientColumns+`, c.logo FROM clients c WHERE c.id = $1`, id)
	return client, logo, err
}

// NewWebhookSecret returns a key for signing webhooks. Unlike the other secrets it must be kept as it is.
func NewWebhookSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

func digest[T string | []byte](content T) []byte {
	sum := sha256.Sum256([]byte(content))
	return sum[:]
}
