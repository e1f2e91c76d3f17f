package main

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"vidimus/api/wire"
)

// usageCSV has a line for each client, or for each of its days.
func usageCSV(rows []clientUsage, byDay bool) string {
	var csv strings.Builder
	line := func(row *clientUsage, date string, sums wire.Totals) {
		fmt.Fprintf(&csv, "%s,%s,%s%d,%d,%d\n", textCell(row.Name), row.ClientID, date, sums.Documents, sums.Cached, sums.Charged)
	}
	if !byDay {
		csv.WriteString("name,client_id,documents,cached,charged\n")
		for i := range rows {
			line(&rows[i], "", rows[i].Totals)
		}
		return csv.String()
	}
	csv.WriteString("name,client_id,date,documents,cached,charged\n")
	for i := range rows {
		for _, day := range rows[i].Days {
			line(&rows[i], day.Date+",", day.Totals)
		}
	}
	return csv.String()
}

// textCell keeps a spreadsheet from taking text for a formula, a number or a date: what does not begin with a letter
// gets an apostrophe. It always quotes, which encoding/csv cannot, since many spreadsheets also split at semicolons.
func textCell(text string) string {
	if first, _ := utf8.DecodeRuneInString(text); !unicode.IsLetter(first) {
		text = "'" + text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
