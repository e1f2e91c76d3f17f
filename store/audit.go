package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io"
	"slices"
)

// Audit is the outcome of checking the whole record.
type Audit struct {
	PDFs, Charges int64
	Findings      []string
}

// A rule's query names the rows that break it. It may use the objects that are kept.
type auditRule struct{ finding, query string }

var auditRules = []auditRule{
	{"evidence %s: it is completed, but has no PDF", `
		SELECT e.id FROM evidence e LEFT JOIN pdfs p ON p.evidence_id = e.id WHERE e.status = 'completed' AND p.content IS NULL
		EXCEPT SELECT evidence_id FROM kept WHERE role = 'pdf'`},
	{"evidence %s: it has a PDF, but is not completed", `
		SELECT p.evidence_id FROM (
			SELECT evidence_id FROM pdfs WHERE content IS NOT NULL UNION ALL SELECT evidence_id FROM kept WHERE role = 'pdf'
		) p LEFT JOIN evidence e ON e.id = p.evidence_id WHERE COALESCE(e.status, '') <> 'completed'`},
	{"evidence %s: it is pending, but its document is lost", `
		SELECT e.id FROM evidence e LEFT JOIN submissions s ON s.evidence_id = e.id WHERE e.status = 'pending' AND s.document IS NULL
		EXCEPT SELECT evidence_id FROM kept WHERE role = 'document'`},
	{"evidence %s: it was issued, but never charged", `
		SELECT id FROM evidence WHERE sha256 IS NOT NULL EXCEPT SELECT evidence_id FROM charges WHERE cached = 0`},
	{"evidence %s: it was charged more than once", `
		SELECT evidence_id FROM charges WHERE cached = 0 GROUP BY evidence_id HAVING COUNT(*) > 1`},
	{"evidence %s: a client was charged for it, but it was not issued to that client", `
		SELECT c.evidence_id FROM charges c LEFT JOIN evidence e ON e.id = c.evidence_id AND e.client_id = c.client_id
		WHERE e.sha256 IS NULL`},
	{"evidence %s: its charge differs from the price at which it was accepted", `
		SELECT e.id FROM charges c JOIN evidence e ON e.id = c.evidence_id WHERE c.cached = 0 AND c.amount <> e.price`},
	{"client %s: the usage report differs from the sum of the charges", `
		SELECT COALESCE((SELECT name FROM clients WHERE id = client_id), client_id) || ' on ' || day FROM (
			SELECT client_id, day, documents, cached, charged FROM usage_days
			UNION ALL SELECT client_id, day, -1, -cached, -amount FROM charges
		) entries GROUP BY client_id, day HAVING SUM(documents) <> 0 OR SUM(cached) <> 0 OR SUM(charged) <> 0`},
}

// Audit checks every stored PDF against its digest, every charge against its evidence and every ledger's chain,
// while a service may be writing.
func (s *Store) Audit(ctx context.Context, progress Progress) (audit Audit, err error) {
	format, err := s.format(ctx)
	if err != nil {
		return audit, err
	}
	withObjects, rules := format >= formatWithObjects, auditRules
	if format >= formatWithLedger {
		rules = append(slices.Clip(rules), auditRule{"evidence %s: it was issued, but is in no ledger",
			`SELECT id FROM evidence WHERE sha256 IS NOT NULL AND number <= 0`})
	}
	kept := `WITH kept AS (SELECT evidence_id, role FROM objects WHERE state = 'kept')`
	if !withObjects {
		kept = `WITH kept AS (SELECT id AS evidence_id, '' AS role FROM evidence WHERE false)`
	}
	var total int64
	err = s.db.snapshot(ctx, func(db session) error {
		// Even a first start makes a client, so these tables were never in use.
		if clients, err := queryValue[int64](ctx, db, `SELECT COUNT(*) FROM clients`); err != nil || clients == 0 {
			return cmp.Or(err, fmt.Errorf("%w in this database, only its empty tables", ErrNoInstallation))
		}
		for _, rule := range rules {
			subjects, err := queryAll(ctx, db, scanValue[string], kept+rule.query)
			if err != nil {
				return err
			}
			for _, subject := range subjects {
				audit.Findings = append(audit.Findings, fmt.Sprintf(rule.finding, subject))
			}
		}
		if format >= formatWithLedger {
			if err := audit.checkLedgers(ctx, db); err != nil {
				return err
			}
		}
		return queryOne(ctx, db, func(row *sql.Rows) error { return row.Scan(&total, &audit.Charges) },
			`SELECT (SELECT COUNT(*) FROM evidence WHERE status = 'completed'), (SELECT COUNT(*) FROM charges)`)
	})
	// Each step is a snapshot of its own: one that lasted hours would keep the database's log from being reused.
	for after, more := "", true; more && err == nil; {
		before := after
		err = s.db.snapshot(ctx, func(db session) error { return audit.checkPDFs(ctx, db, &after) })
		more = after != before
		progress(audit.PDFs, max(total, audit.PDFs))
	}
	if err != nil || !withObjects {
		return audit, err
	}
	// Objects come second, since a PDF may be moved out of its row meanwhile, but never into it.
	findings, err := s.eachPDF(ctx, `EXISTS (SELECT 1 FROM objects o WHERE o.evidence_id = e.id AND o.role = 'pdf' AND o.state = 'kept')`,
		func(evidence Evidence) error {
			file := s.OpenPDF(ctx, &evidence)
			_, _ = io.Copy(io.Discard, file)
			return file.Close()
		}, func() {
			audit.PDFs++
			progress(audit.PDFs, max(total, audit.PDFs))
		})
	audit.Findings = append(audit.Findings, findings...)
	return audit, err
}

// checkPDFs checks the next few PDFs that are in their rows, and moves after past them.
func (a *Audit) checkPDFs(ctx context.Context, db session, after *string) error {
	return db.query(ctx, func(row *sql.Rows) error {
		var recorded, content sql.RawBytes
		var size int
		if err := row.Scan(after, &recorded, &size, &content); err != nil {
			return err
		}
		a.PDFs++
		if actual := sha256.Sum256(content); !bytes.Equal(actual[:], recorded) || len(content) != size {
			a.Findings = append(a.Findings, fmt.Sprintf(damagedPDF, *after))
		}
		return nil
	}, `SELECT p.evidence_id, e.sha256, e.size, p.content FROM pdfs p JOIN evidence e ON e.id = p.evidence_id
		WHERE p.evidence_id > $1 AND p.content IS NOT NULL ORDER BY p.evidence_id LIMIT 500`, *after)
}
