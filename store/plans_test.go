package store

import (
	"database/sql"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A new index can draw a query away from its own, which nothing shows until the record is large.
func TestNoStatementOfAFrontWalksAGrowingTable(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t, ""), t.Context()
	call, submissions := f.draft("k", noon, "a", "b")
	submissions[0].Tags, submissions[0].EraseAfter = []string{"t"}, noon
	require.NoError(t, f.Accept(ctx, call, submissions, noon))
	require.NoError(t, f.Commit(ctx, settlement(call, noon)))
	f.fail("failed", noon, "c")
	// Only the statements count, not their results.
	_, _ = f.CallByKey(ctx, call.Key, noon)
	_, _ = f.Cached(ctx, f.client.ID, submissions[0].Fingerprint)
	_, _, _ = f.ClientByToken(ctx, "token", noon)
	_, _ = f.EvidenceByLink(ctx, "link", noon)
	_, _ = f.EvidenceByDigest(ctx, digest("pdf"))
	_, _ = f.Backlog(ctx)
	_, _ = f.FixSpan(ctx, f.client.ID, noon, time.Time{}, noon)
	_, _ = f.Entries(ctx, f.client.ID, 1, 2)
	for _, query := range []Query{{}, {Reference: "a"}, {Status: Failed}, {Reference: "a", Tags: []string{"t", "u"}, Status: Completed}} {
		query.ClientID, query.Limit = f.client.ID, 1
		_, _ = f.List(ctx, query)
	}
	require.NoError(t, f.Hold(ctx, f.client.ID, submissions[1].ID, "reason", noon))
	require.Len(t, f.expire(noon), 1)
	require.NoError(t, f.Sweep(ctx, noon.Add(time.Hour)))

	// These indexes hold only unfinished work, and these tables a row for each client or front.
	bounded := regexp.MustCompile(`calls_pending|objects_not_kept|^SEARCH ledgers |^SCAN (c|fronts|expiry|CONSTANT ROW)\b`)
	wide := regexp.MustCompile(`^SCAN|\(client_id=\?\)|\(client_id=\? AND status=\?\)`)
	db, plans := f.db.(*sqlite), 0
	for _, session := range []*prepared{db.reads, db.writer.tx} {
		for key := range session.statements.Range {
			statement := key.(string)
			steps, err := queryAll(ctx, direct{db.readPool}, func(step *string, row *sql.Rows) error {
				return row.Scan(new(int), new(int), new(int), step)
			}, "EXPLAIN QUERY PLAN "+statement, make([]any, strings.Count(statement, "$"))...)
			require.NoError(t, err, statement)
			for _, step := range steps {
				plans++
				assert.False(t, wide.MatchString(step) && !bounded.MatchString(step), "%s\n%s", step, statement)
			}
		}
	}
	assert.Greater(t, plans, 50)
}
