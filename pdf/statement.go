package pdf

import (
	"time"

	"golang.org/x/text/language"

	"vidimus/evidence"
	"vidimus/ledger"
	"vidimus/pdf/label"
)

// StatementDocument says a statement to a person. Render it with Issue.Statement set.
func StatementDocument(s *ledger.Statement) *evidence.Document {
	fact := func(label, text string) evidence.Fact {
		return evidence.Fact{Label: label, Value: evidence.Value{Kind: evidence.Text, Text: text}}
	}
	return &evidence.Document{
		Title: "Statement of a ledger", Language: language.English, Zone: time.UTC, Paper: evidence.A4, JSON: []byte(s.JSON()),
		Summary: "The service numbers each piece of evidence that it completes for a client, with no gap. " +
			"It states that the entries below are all that it completed for this client in this period.",
		Sections: []evidence.Section{
			{Heading: "What is stated", Facts: []evidence.Fact{
				fact("Client", s.Client), fact("Period", s.PeriodText()), fact("Entries", s.EntriesText()),
				fact("Chain before the period", s.Before.String()), fact("Chain after the period", s.After.String()),
				fact("SHA-256 of "+ledger.LedgerFile, s.LedgerSHA256.String()),
			}},
			{Heading: "How to check it", Text: "This statement belongs to an export: a ZIP archive with " + ledger.LedgerFile +
				", which lists the entries, and the PDF of each that is not erased. The command “vidimus verify” checks the archive " +
				"against the statement, which it reads from the seal and not from this page.\n\n" +
				"The statement does not show that the client submitted everything that it should have, or that what it submitted is true."},
		},
	}
}

// statementLabels turn the service's block, which no document can change, from that of evidence into that of a statement.
func statementLabels(labels label.Labels) *label.Labels {
	labels.Seal, labels.EvidenceID, labels.SubmittedBy = "Statement of the service", "Statement ID", "About the client"
	labels.Proves = "This is the service’s own statement. No client submitted any of it, and it is not itself an entry of a ledger. " +
		"Its digital seal proves who made it, and when, and that nothing has changed since."
	labels.EvidenceJSON = "The statement, for machines to read"
	return &labels
}
