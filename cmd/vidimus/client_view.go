package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"text/tabwriter"

	"vidimus/store"
)

// clientView is a client as the operator is shown it.
type clientView struct {
	Name           string `json:"name"`
	ClientID       string `json:"client_id"`
	ClientSecret   string `json:"client_secret,omitzero"`
	Disabled       bool   `json:"disabled"`
	Standard       int    `json:"standard"`
	Evidence       int    `json:"evidence"`
	Price          int64  `json:"price"`
	KeepDays       int    `json:"keep_days,omitzero"`
	EraseAfterDays int    `json:"erase_after_days,omitzero"`
	DisplayName    string `json:"display_name,omitzero"`
	Color          string `json:"color,omitzero"`
	Logo           bool   `json:"logo,omitzero"`
	Webhook        string `json:"webhook,omitzero"`
	WebhookSecret  string `json:"webhook_secret,omitzero"`
}

func viewClient(c store.Client) clientView {
	return clientView{
		Name: c.Name, ClientID: c.ID, Disabled: c.Disabled, Standard: c.Standard, Evidence: c.Evidence, Price: c.Price,
		DisplayName: c.DisplayName, Color: c.Color, Logo: c.LogoDigest != nil, Webhook: c.WebhookURL,
		KeepDays: c.KeepDays, EraseAfterDays: c.EraseAfterDays,
	}
}

func (v clientView) state() string {
	if v.Disabled {
		return "disabled"
	}
	return "enabled"
}

func (v clientView) print() error {
	var logo string
	if v.Logo {
		logo = "yes"
	}
	days := func(count int) string {
		if count == 0 {
			return ""
		}
		return fmt.Sprint(count)
	}
	return printFields(v.ClientSecret != "", [][2]string{
		{"name", v.Name}, {"client_id", v.ClientID}, {"client_secret", v.ClientSecret}, {"state", v.state()},
		{"standard", fmt.Sprint(v.Standard, " a minute")}, {"evidence", fmt.Sprint(v.Evidence, " a minute")},
		{"price", fmt.Sprint(v.Price)}, {"display_name", v.DisplayName}, {"color", v.Color}, {"logo", logo},
		{"webhook", v.Webhook}, {"webhook_secret", v.WebhookSecret}, {"keep_days", days(v.KeepDays)}, {"erase_after_days", days(v.EraseAfterDays)},
	})
}

// printFields prints the names and values that are not empty.
func printFields(withSecret bool, rows [][2]string) error {
	table := newTable()
	for _, row := range rows {
		if row[1] != "" {
			fmt.Fprintf(table, "%s\t%s\n", row[0], row[1])
		}
	}
	if withSecret {
		fmt.Fprintln(table, "\nKeep the secret: it cannot be shown again.")
	}
	return table.Flush()
}

func newTable() *tabwriter.Writer { return tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0) }

func printJSON[T any](value T) error {
	return json.MarshalEncode(jsontext.NewEncoder(os.Stdout, jsontext.WithIndent("  ")), value)
}
