package export

import (
	"context"
	"time"

	"vidimus/ledger"
	"vidimus/signing/verify"
)

// GCPercent suits a process that verifies an export. Its list of files and its ledger stay in memory, and a higher
// value would let garbage grow to several times their size.
const GCPercent = 100

// Options say how an export is verified. Only Verifier and Now are required.
type Options struct {
	Verifier *verify.Verifier
	Now      time.Time

	SubmittedBy      string // the client that the statement must name
	RequireTimestamp bool   // on the statement, which vouches for the age of every entry
	Extract          string // the folder for each PDF's embedded files
}

// check is the verification of one export.
type check struct {
	Options
	*Report
	files   *Files
	lines   []line // by number
	vouched bool   // the ledger is the one that the statement names
}

// Verify checks the statement, the ledger against the statement, and each PDF against the ledger.
func Verify(ctx context.Context, files *Files, options Options) *Report {
	r := &Report{Problems: []Finding{}, Totals: Totals{Ignored: files.ignored}, latest: map[string]int{}}
	c := &check{Options: options, Report: r, files: files}
	if !c.checkStatement() || !c.checkLedger() {
		return r
	}
	sealFindings := c.checkPDFs(ctx)
	if ctx.Err() != nil {
		return Unreadable(context.Cause(ctx))
	}
	for _, f := range files.all {
		if !f.listed {
			r.note(codeAdded, "%.200q was added: no entry accounts for it", f.name)
		}
	}
	c.keepChains()
	r.Complete = len(r.Problems) == 0
	r.Problems = append(r.Problems, sealFindings...)
	r.Valid = len(r.Problems) == 0
	return r
}

// checkStatement reports whether there is a statement to check the rest against.
func (c *check) checkStatement() bool {
	file := c.files.claim(ledger.StatementFile)
	if file == nil {
		c.note(codeMissing, "%s is missing, and without it nothing shows what an export should hold", ledger.StatementFile)
		return false
	}
	content, err := c.files.read(file)
	if err != nil {
		c.note(codeUnreadable, "%s cannot be read: %v", ledger.StatementFile, err)
		return false
	}
	seal := c.Verifier.Verify(content, c.Now)
	if c.RequireTimestamp {
		seal.RequireTimestamp()
	}
	for _, problem := range seal.Problems {
		c.note(string(problem.Code), "%s: %s", ledger.StatementFile, problem.Detail)
	}
	c.Statement, c.stated = &seal, seal.Statement
	switch {
	case c.stated != nil:
		c.Totals.Entries = c.stated.Entries
		if c.SubmittedBy != "" && !verify.SameName(c.stated.Client, c.SubmittedBy) {
			c.note("wrong_submitter", "it is an export of the client %q, not of %q", c.stated.Client, c.SubmittedBy)
			c.Extract = "" // its facts must not pass for those of the client that was asked for
		}
	case seal.SubmittedBy != "":
		c.note(codeNotStatement, "%s is no statement of the service, but evidence that %q submitted", ledger.StatementFile, seal.SubmittedBy)
	case seal.Intact:
		c.note(codeNotStatement, "%s is sealed, but is no statement of the service", ledger.StatementFile)
	}
	return c.stated != nil
}
