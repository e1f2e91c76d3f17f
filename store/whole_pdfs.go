package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// splitWholePDFs ends the upgrade from format 1, or resumes it. Neither database reads a part of a large row without
// loading all that comes before it, or empties one without holding up other writes.
func splitWholePDFs(ctx context.Context, pool *sql.DB) error {
	ids, err := queryAll(ctx, direct{pool}, scanValue[string], `SELECT evidence_id FROM whole_pdfs`)
	for _, id := range ids {
		if err := transact(ctx, pool, func(tx session) error { return splitWholePDF(ctx, tx, id) }); err != nil {
			return fmt.Errorf("cut the PDF of %s into pieces: %w", id, err)
		}
		debug.FreeOSMemory()
	}
	return err
}

func splitWholePDF(ctx context.Context, tx session, id string) error {
	// Another front that is starting waits here, and then finds nothing.
	if claimed, err := tx.exec(ctx, `DELETE FROM whole_pdfs WHERE evidence_id = $1`, id); err != nil || claimed == 0 {
		return err
	}
	var clientID string
	var content []byte
	err := queryOne(ctx, tx, func(row *sql.Rows) error { return row.Scan(&clientID, &content) },
		`SELECT e.client_id, p.content FROM evidence e JOIN pdfs p ON p.evidence_id = e.id WHERE e.id = $1 AND p.content IS NOT NULL`, id)
	if errors.Is(err, ErrNotFound) {
		return nil // which is for audit to report
	} else if err != nil {
		return err
	}
	if _, err := tx.exec(ctx, emptyPDFRow, id); err != nil {
		return err
	}
	return keepInPieces(ctx, tx, newObject(id, clientID, rolePDF, int64(len(content)), time.Now()), bytes.NewReader(content))
}

const emptyPDFRow = `UPDATE pdfs SET content = NULL WHERE evidence_id = $1`
