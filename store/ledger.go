package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"vidimus/ledger"
)

// ledgerHead is a ledger's last entry, and the time that its next gets.
type ledgerHead struct {
	number int64
	chain  ledger.Chain
	at     int64
}

// lockLedger keeps the client's other commits waiting until tx ends, and lets no later entry be dated before at.
func lockLedger(ctx context.Context, tx session, clientID string, at time.Time) (head ledgerHead, err error) {
	_, err = tx.exec(ctx, `UPDATE ledgers SET not_before = CASE WHEN not_before > $2 THEN not_before ELSE $2 END WHERE client_id = $1`,
		clientID, at.UnixMicro())
	if err != nil {
		return head, err
	}
	err = queryOne(ctx, tx, func(row *sql.Rows) error { return row.Scan(&head.number, (*storedChain)(&head.chain), &head.at) },
		`SELECT number, chain, not_before FROM ledgers WHERE client_id = $1`, clientID)
	return head, err
}

// enter makes a seal the ledger's next entry.
func (h *ledgerHead) enter(id string, seal *Seal) {
	h.number++
	h.chain = h.chain.Next(h.number, id, seal.SHA256, seal.SignedAt)
	seal.Number, seal.Chain = h.number, h.chain
}

func (h *ledgerHead) save(ctx context.Context, tx session, clientID string) error {
	_, err := tx.exec(ctx, `UPDATE ledgers SET number = $2, chain = $3 WHERE client_id = $1`, clientID, h.number, h.chain[:])
	return err
}

// storedChain scans a chain; NULL is the zero chain.
type storedChain ledger.Chain

func (c *storedChain) Scan(value any) error {
	stored, _ := value.([]byte)
	*c = storedChain{}
	copy(c[:], stored)
	return nil
}

// Entries returns the first few of the entries from first to last, as they are now.
func (s *Store) Entries(ctx context.Context, clientID string, first, last int64) (entries []Evidence, err error) {
	page, err := s.page(ctx, 500, selectEvidence+`WHERE e.client_id = $1 AND e.number > 0 AND e.number BETWEEN $2 AND $3 ORDER BY e.number LIMIT 500`,
		clientID, first, last)
	return page.Items, err
}

// A ledgerEntry is what the chain covers, and the chain as it is stored.
type ledgerEntry struct {
	id string
	Seal
	committedAt int64
}

// eachEntry visits a ledger in order. It reads a page at a time, so visit may write.
func eachEntry(ctx context.Context, db session, clientID string, visit func(*ledgerEntry) error) error {
	for after := int64(0); ; {
		page, err := queryAll(ctx, db, func(e *ledgerEntry, row *sql.Rows) error {
			return row.Scan(&e.id, &e.Number, &e.SHA256, (*moment)(&e.SignedAt), (*storedChain)(&e.Chain), &e.committedAt)
		}, `SELECT id, number, sha256, signed_at, chain, committed_at FROM evidence
			WHERE client_id = $1 AND number > 0 AND number > $2 ORDER BY number LIMIT 1000`, clientID, after)
		if err != nil || len(page) == 0 {
			return err
		}
		for i := range page {
			after = page[i].Number
			if err := visit(&page[i]); err != nil {
				return err
			}
		}
	}
}

// chainEarlierEvidence gives their chains to the entries that the migration has numbered.
func chainEarlierEvidence(ctx context.Context, tx session) error {
	clients, err := queryAll(ctx, tx, scanValue[string], `SELECT client_id FROM ledgers`)
	for i := 0; i < len(clients) && err == nil; i++ {
		var head ledgerHead
		err = eachEntry(ctx, tx, clients[i], func(entry *ledgerEntry) error {
			head.enter(entry.id, &entry.Seal)
			_, err := tx.exec(ctx, `UPDATE evidence SET chain = $2 WHERE id = $1`, entry.id, head.chain[:])
			return err
		})
		if err == nil {
			err = head.save(ctx, tx, clients[i])
		}
	}
	return err
}

// checkLedgers recomputes every chain. It goes on from the stored one after a fault, so that each is reported once.
func (a *Audit) checkLedgers(ctx context.Context, db session) error {
	type namedHead struct {
		id, name string
		ledgerHead
	}
	heads, err := queryAll(ctx, db, func(h *namedHead, row *sql.Rows) error {
		return row.Scan(&h.id, &h.name, &h.number, (*storedChain)(&h.chain))
	}, `SELECT c.id, c.name, COALESCE(l.number, 0), l.chain FROM clients c LEFT JOIN ledgers l ON l.client_id = c.id ORDER BY c.name`)
	for i := 0; i < len(heads) && err == nil; i++ {
		note := func(format string, number int64) {
			a.Findings = append(a.Findings, fmt.Sprintf("client %s: "+format, heads[i].name, number))
		}
		var last ledgerHead
		err = eachEntry(ctx, db, heads[i].id, func(entry *ledgerEntry) error {
			switch {
			case entry.Number != last.number+1:
				note("its ledger lacks the entry %d", last.number+1)
			case entry.Chain != last.chain.Next(entry.Number, entry.id, entry.SHA256, entry.SignedAt):
				note("the entry %d of its ledger, evidence "+entry.id+", does not match its chain", entry.Number)
			case entry.committedAt < last.at:
				note("the entry %d of its ledger is dated before its predecessor", entry.Number)
			}
			last = ledgerHead{entry.Number, entry.Chain, entry.committedAt}
			return nil
		})
		if last.number != heads[i].number || last.chain != heads[i].chain {
			note("its ledger does not end with the entry %d that was committed last", heads[i].number)
		}
	}
	return err
}
