package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"vidimus/clientconfig"
	"vidimus/scope"
	"vidimus/store"
)

type clientKeyCommand struct {
	Add    clientKeyAdd    `cmd:"" help:"Give a client a further id and secret, with only some scopes."`
	List   clientKeyList   `cmd:"" help:"List a client's credentials."`
	Revoke clientKeyRevoke `cmd:"" help:"End a further credential, with its tokens and links."`
}

// credentialView is a credential as the operator is shown it. OAuth calls its id the client_id.
type credentialView struct {
	Name         string    `json:"name"`
	ClientID     string    `json:"client_id"`
	ClientSecret string    `json:"client_secret,omitzero"`
	Scope        string    `json:"scope"`
	Label        string    `json:"label,omitzero"`
	Own          bool      `json:"own,omitzero"`
	Revoked      bool      `json:"revoked"`
	CreatedAt    time.Time `json:"created_at"`
}

func viewCredential(client *store.Client, c store.Credential) credentialView {
	return credentialView{
		Name: client.Name, ClientID: c.ID, Scope: c.Scopes.String(), Label: c.Label, Own: c.ID == client.ID, Revoked: c.Revoked,
		CreatedAt: c.CreatedAt().Truncate(time.Second),
	}
}

func (v credentialView) state() string {
	switch {
	case v.Own:
		return "own"
	case v.Revoked:
		return "revoked"
	}
	return "active"
}

// withClient runs use on the client that is named.
func (n namedClient) withClient(ctx context.Context, access store.Access, use func(*store.Store, *store.Client) error) error {
	return n.open(ctx, access, func(db *store.Store) error {
		clients, err := db.Clients(ctx)
		if err != nil {
			return err
		}
		found := slices.IndexFunc(clients, func(c store.Client) bool { return c.Name == n.Name })
		if found < 0 {
			return n.errUnknown()
		}
		return use(db, &clients[found])
	})
}

func (n namedClient) printCredential(v credentialView) error {
	if n.JSON {
		return printJSON(v)
	}
	return printFields(v.ClientSecret != "", [][2]string{
		{"name", v.Name}, {"client_id", v.ClientID}, {"client_secret", v.ClientSecret}, {"scope", v.Scope}, {"label", v.Label}, {"state", v.state()},
	})
}

type clientKeyAdd struct {
	namedClient
	Scope []string `required:"" placeholder:"SCOPE" help:"What it may do: issue, read, erase or manage. Give several with commas."`
	Label string   `placeholder:"TEXT" help:"Who or what it is for."`
}

func (clientKeyAdd) Help() string {
	return `It shares the client's evidence, limits and charges. The secret is shown only this once.

Examples:

	vidimus client key add shop --scope read --label 'Auditor, 2027'
	vidimus client key add shop --scope issue,read --json`
}

func (c clientKeyAdd) Run(ctx context.Context) error {
	scopes, err := scope.Parse(strings.Join(c.Scope, " "))
	if err != nil {
		return usageError{fmt.Errorf("--scope: %w", err)}
	}
	label := strings.TrimSpace(c.Label)
	if err := clientconfig.CheckName(label); err != nil && label != "" {
		return usageError{fmt.Errorf("--label: %w", err)}
	}
	return c.withClient(ctx, store.Change, func(db *store.Store, client *store.Client) error {
		added, secret, err := db.AddCredential(ctx, client.ID, label, scopes)
		if err != nil {
			return err
		}
		view := viewCredential(client, added)
		view.ClientSecret = secret
		return c.printCredential(view)
	})
}

type clientKeyList struct{ namedClient }

func (clientKeyList) Help() string { return "Examples:\n\n\tvidimus client key list shop" }

func (c clientKeyList) Run(ctx context.Context) error {
	return c.withClient(ctx, store.Read, func(db *store.Store, client *store.Client) error {
		credentials, err := db.Credentials(ctx, client.ID)
		if err != nil {
			return err
		}
		views := make([]credentialView, len(credentials))
		for i, credential := range credentials {
			views[i] = viewCredential(client, credential)
		}
		if c.JSON {
			return printJSON(views)
		}
		table := newTable()
		fmt.Fprintln(table, "CLIENT ID\tSTATE\tSCOPE\tCREATED\tLABEL")
		for _, v := range views {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", v.ClientID, v.state(), v.Scope, v.CreatedAt.Format(time.DateOnly), v.Label)
		}
		return table.Flush()
	})
}

type clientKeyRevoke struct {
	namedClient
	ID string `arg:"" name:"client-id" help:"The credential's id, as 'client key list' shows it."`
}

func (clientKeyRevoke) Help() string {
	return "The client's other credentials are not touched.\n\nExamples:\n\n\tvidimus client key revoke shop 1kbz0q3c5tm01x7d9w2hgy4n8vr6pfje"
}

func (c clientKeyRevoke) Run(ctx context.Context) error {
	return c.withClient(ctx, store.Change, func(db *store.Store, client *store.Client) error {
		revoked, err := db.RevokeCredential(ctx, client.ID, c.ID)
		switch {
		case c.ID == client.ID:
			return errors.New("that is the client's own credential: replace it with 'vidimus client rotate', or stop the client with 'vidimus client disable'")
		case errors.Is(err, store.ErrNotFound):
			return fmt.Errorf("%q has no credential %q: see 'vidimus client key list'", c.Name, c.ID)
		case err != nil:
			return err
		}
		return c.printCredential(viewCredential(client, revoked))
	})
}
