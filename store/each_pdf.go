package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"sync"
)

const (
	damagedPDF = "evidence %s: its PDF does not match the recorded digest and size"
	missingPDF = "evidence %s: its PDF is missing, in whole or in part"
)

// eachPDF visits the completed evidence e that meets a condition, several at once, and counts the visits one at a time.
// It passes over what is erased meanwhile. A PDF that is damaged or missing does not stop it, and is among the findings.
func (s *Store) eachPDF(ctx context.Context, condition string, visit func(Evidence) error, count func()) (findings []string, err error) {
	var mu sync.Mutex
	for after := ""; err == nil; {
		var page []Evidence
		// A snapshot has no time limit, and few rows of many may meet the condition.
		err = s.db.snapshot(ctx, func(db session) (err error) {
			page, err = queryAll(ctx, db, func(e *Evidence, row *sql.Rows) error { return row.Scan(&e.ID, &e.ClientID, &e.SHA256, &e.Size) },
				`SELECT id, client_id, sha256, size FROM evidence e WHERE id > $1 AND status = 'completed' AND `+condition+` ORDER BY id LIMIT 100`, after)
			return err
		})
		if err != nil || len(page) == 0 {
			break
		}
		after = page[len(page)-1].ID
		err = eachAtOnce(page, func(evidence Evidence) error {
			err := visit(evidence)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case errors.Is(err, ErrErased):
				return nil
			case errors.Is(err, fs.ErrNotExist):
				findings = append(findings, fmt.Sprintf(missingPDF, evidence.ID))
			case errors.Is(err, errDamaged):
				findings = append(findings, fmt.Sprintf(damagedPDF, evidence.ID))
			case err != nil:
				return err
			}
			count()
			return nil
		})
	}
	return findings, err
}
