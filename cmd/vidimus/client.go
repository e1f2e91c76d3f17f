package main

import (
	"context"
	"errors"
	"fmt"

	"vidimus/clientconfig"
	"vidimus/store"
)

type clientCommand struct {
	Add     clientAdd        `cmd:"" help:"Create a client, and print its id and secret."`
	Set     clientSet        `cmd:"" help:"Change a client's limits, price, retention, brand or webhook."`
	List    clientList       `cmd:"" help:"List the clients with their limits and usage."`
	Key     clientKeyCommand `cmd:"" help:"Manage a client's further credentials."`
	Rotate  clientRotate     `cmd:"" help:"Give a client a new secret, and end the old one's tokens and links."`
	Disable clientDisable    `cmd:"" help:"Refuse a client's calls, and end all its tokens and links."`
	Enable  clientEnable     `cmd:"" help:"Let a disabled client call again."`
}

func (clientCommand) Help() string {
	return `Changes take effect at the next request, while the service runs.

Examples:

	vidimus client add shop --evidence 600
	vidimus client list`
}

// namedClient is what the commands on one client share.
type namedClient struct {
	Name string `arg:"" help:"The client's name, which its evidence gives as the submitter."`
	storeFlags
	JSON bool `help:"Print JSON."`
}

// change applies settings to a client that exists, and prints it.
func (n namedClient) change(ctx context.Context, settings store.Settings) error {
	return n.withExisting(ctx, func(db *store.Store) error {
		client, err := db.SetClient(ctx, n.Name, settings)
		return n.report(client, "", settings.WebhookURL != nil || settings.WebhookSecret != nil, err)
	})
}

func (n namedClient) errUnknown() error {
	return fmt.Errorf("there is no client named %q: see 'vidimus client list'", n.Name)
}

func (n namedClient) report(client store.Client, secret string, showWebhookSecret bool, err error) error {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return n.errUnknown()
	case errors.Is(err, store.ErrNameTaken):
		return fmt.Errorf("a client named %q exists: change it with 'vidimus client set', or get a new secret with 'vidimus client rotate'", n.Name)
	case err != nil:
		return err
	}
	view := viewClient(client)
	view.ClientSecret = secret
	if showWebhookSecret && client.WebhookURL != "" {
		view.WebhookSecret = client.WebhookSecret
	}
	if n.JSON {
		return printJSON(view)
	}
	return view.print()
}

type clientSettings struct {
	Standard *int    `placeholder:"N" help:"Calls a minute (600 for a new client)."`
	Evidence *int    `placeholder:"N" help:"Documents a minute (60 for a new client)."`
	Price    *int64  `placeholder:"N" help:"The charge for each document (1 for a new client)."`
	Webhook  *string `placeholder:"URL" help:"Where to announce completed and failed evidence."`

	KeepDays       *int `placeholder:"N" help:"New evidence cannot be erased for so many days. A document may ask for longer."`
	EraseAfterDays *int `placeholder:"N" help:"New evidence is erased after so many days, unless its document gives a time, or it is kept or held."`
	brandFlags
}

func (c clientSettings) checked() (store.Settings, error) {
	return c.addTo(store.Settings{
		Standard: c.Standard, Evidence: c.Evidence, Price: c.Price, WebhookURL: c.Webhook, KeepDays: c.KeepDays, EraseAfterDays: c.EraseAfterDays,
	})
}

type clientAdd struct {
	namedClient
	clientSettings
}

func (clientAdd) Help() string {
	return `The secret is shown only this once.

Examples:

	vidimus client add shop
	vidimus client add shop --evidence 600 --standard 1200 --price 5 --json
	vidimus client add shop --display-name 'Example Shop' --logo logo.png --color '#1f4e79'`
}

func (c clientAdd) Run(ctx context.Context) error {
	if err := clientconfig.CheckName(c.Name); err != nil {
		return usageError{err}
	}
	settings, err := c.checked()
	if err != nil {
		return err
	}
	return c.with(ctx, func(db *store.Store) error {
		client, secret, err := db.AddClient(ctx, c.Name, settings)
		return c.report(client, secret, true, err)
	})
}

type clientSet struct {
	namedClient
	clientSettings
}

func (clientSet) Help() string {
	return `Only the flags given change. An empty value removes a logo, colour, display name or webhook, and 0 a number of days.
The days apply to evidence that is accepted from now on.

Examples:

	vidimus client set shop --evidence 600
	vidimus client set shop --keep-days 3650 --erase-after-days 3680
	vidimus client set shop --webhook https://shop.example/hooks/evidence
	vidimus client set shop --logo ''`
}

func (c clientSet) Run(ctx context.Context) error {
	settings, err := c.checked()
	if err != nil {
		return err
	}
	return c.change(ctx, settings)
}

type clientRotate struct {
	namedClient
	WebhookSecret bool `help:"Replace the key that signs its webhooks instead."`
}

func (clientRotate) Help() string {
	return "Examples:\n\n\tvidimus client rotate shop\n\tvidimus client rotate shop --webhook-secret"
}

func (c clientRotate) Run(ctx context.Context) error {
	if c.WebhookSecret {
		return c.change(ctx, store.Settings{WebhookSecret: new(store.NewWebhookSecret())})
	}
	return c.withExisting(ctx, func(db *store.Store) error {
		client, secret, err := db.RotateSecret(ctx, c.Name)
		return c.report(client, secret, false, err)
	})
}

type clientDisable struct{ namedClient }

func (clientDisable) Help() string {
	return "Its evidence is kept, and work already accepted is finished.\n\nExamples:\n\n\tvidimus client disable shop"
}

func (c clientDisable) Run(ctx context.Context) error {
	return c.change(ctx, store.Settings{Disabled: new(true)})
}

type clientEnable struct{ namedClient }

func (clientEnable) Help() string { return "Examples:\n\n\tvidimus client enable shop" }

func (c clientEnable) Run(ctx context.Context) error {
	return c.change(ctx, store.Settings{Disabled: new(false)})
}
