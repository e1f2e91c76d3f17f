package main

import (
	"context"
	"fmt"

	"vidimus/api/wire"
	"vidimus/internal/period"
	"vidimus/store"
)

type clientList struct {
	storeFlags
	ByDay bool   `help:"Show each client's usage by day (UTC)."`
	Since string `placeholder:"DATE" help:"Count only the usage from this day on (UTC), such as 2027-01-01."`
	Until string `placeholder:"DATE" help:"Count only the usage up to the end of this day (UTC)."`
	JSON  bool   `xor:"format" help:"Print JSON, with the days."`
	CSV   bool   `xor:"format" name:"csv" help:"Print the usage as CSV, for invoices."`
}

func (clientList) Help() string {
	return "Examples:\n\n\tvidimus client list\n\tvidimus client list --by-day\n\tvidimus client list --json\n" +
		"\tvidimus client list --since 2027-01-01 --until 2027-01-31 --csv > january.csv"
}

type clientUsage struct {
	clientView
	wire.Totals
	Days []wire.Day `json:"days"`
}

func (c clientList) Run(ctx context.Context) error {
	since, until, err := period.ParseDays(c.Since, c.Until)
	if err != nil {
		return usageError{fmt.Errorf("--%w", err)}
	}
	return c.open(ctx, store.Read, func(db *store.Store) error {
		clients, err := db.Clients(ctx)
		if err != nil {
			return err
		}
		rows := make([]clientUsage, len(clients))
		for i, client := range clients {
			usage, err := db.Usage(ctx, client.ID, since, until)
			if err != nil {
				return err
			}
			rows[i] = clientUsage{clientView: viewClient(client), Totals: wire.Totals(usage.Total)}
			for _, day := range usage.Days {
				rows[i].Days = append(rows[i].Days, wire.Day{Date: day.Date, Totals: wire.Totals(day.Tally)})
			}
		}
		switch {
		case c.JSON:
			return printJSON(rows)
		case c.CSV:
			_, err := fmt.Print(usageCSV(rows, c.ByDay))
			return err
		}
		return c.print(rows)
	})
}

func (c clientList) print(rows []clientUsage) error {
	table := newTable()
	fmt.Fprintln(table, "NAME\tCLIENT ID\tSTATE\tSTANDARD\tEVIDENCE\tPRICE\tDOCUMENTS\tCACHED\tCHARGED")
	for _, row := range rows {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\n",
			row.Name, row.ClientID, row.state(), row.Standard, row.Evidence, row.Price, row.Documents, row.Cached, row.Charged)
		if c.ByDay {
			for _, day := range row.Days {
				fmt.Fprintf(table, "  %s\t\t\t\t\t\t%d\t%d\t%d\n", day.Date, day.Documents, day.Cached, day.Charged)
			}
		}
	}
	return table.Flush()
}
