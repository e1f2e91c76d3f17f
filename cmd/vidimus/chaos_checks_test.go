package main

import (
	"encoding/json/v2"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"vidimus/api/wire"
	"vidimus/store"
	"vidimus/store/bucket"
)

// checkRecord shows that each of a client's keys ended with the PDFs that were answered, no others, and one charge.
func (s *storm) checkRecord(a account, calls []*call) {
	answered := map[string]string{} // the reference of each id
	var checks errgroup.Group
	checks.SetLimit(8)
	for _, c := range calls {
		for i, result := range c.answer.Results {
			require.Empty(s.t, answered[result.ID], "two documents share the id %s", result.ID)
			answered[result.ID] = c.references[i]
		}
		assert.EqualValues(s.t, chaosPrice*len(c.references), c.answer.Charged, c.key)
		checks.Go(func() error {
			replay, err := s.caller.issue(s.ctx, c)
			if err != nil {
				return err
			}
			assert.Equal(s.t, wire.Answer{Replayed: true, Charged: c.answer.Charged, Results: c.answer.Results}, replay, c.key)
			return s.caller.checkFiles(s.ctx, c)
		})
	}
	require.NoError(s.t, checks.Wait())

	listed := 0
	for _, item := range listAll[wire.Result](s, a) {
		assert.Equal(s.t, answered[item.ID], item.Reference, "evidence %s was never answered", item.ID)
		assert.Equal(s.t, wire.Completed, item.Status, item.ID)
		listed++
	}
	usage := fetch[wire.Usage](s, a, wire.PathUsage)
	assert.Equal(s.t, len(answered), listed)
	assert.EqualValues(s.t, len(answered), usage.Documents)
	assert.EqualValues(s.t, chaosPrice*len(answered), usage.Charged)
	s.t.Logf("client %s: %d keys, %d PDFs, charged %d at %d each", a.name, len(calls), listed, usage.Charged, chaosPrice)
}

// checkNothingElseIsKept shows that once every announcement has expired and been swept, the only objects are the
// PDFs of the answered calls: none of an erased one, of another attempt or of a document.
func (s *storm) checkNothingElseIsKept(erasing account) {
	erased := listAll[wire.Result](s, erasing)
	for _, item := range erased {
		assert.Equal(s.t, wire.Erased, item.Status)
	}
	record, err := store.OpenFor(s.ctx, store.Change, "", s.postgres.URL)
	require.NoError(s.t, err)
	defer record.Close()
	require.NoError(s.t, bucket.Use(s.ctx, record, s.files.url()))
	start := time.Now()
	s.t.Logf("sweeping after %d erasures", len(erased))
	require.NoError(s.t, record.Sweep(s.ctx, start.Add(15*time.Minute)))
	s.t.Logf("swept in %.1f s", time.Since(start).Seconds())

	conn, err := pgx.Connect(s.ctx, s.postgres.URL)
	require.NoError(s.t, err)
	defer conn.Close(s.ctx)
	var left int
	require.NoError(s.t, conn.QueryRow(s.ctx,
		`SELECT (SELECT COUNT(*) FROM pieces) + (SELECT COUNT(*) FROM objects WHERE state <> 'kept')`).Scan(&left))
	assert.Zero(s.t, left)
	if s.files == nil {
		return
	}
	var answered []string
	for _, calls := range s.calls {
		for _, c := range calls {
			for _, result := range c.answer.Results {
				answered = append(answered, result.ID)
			}
		}
	}
	assert.Equal(s.t, slices.Sorted(slices.Values(answered)), slices.Sorted(slices.Values(s.files.PDFs(s.t))))
	assert.Len(s.t, s.files.Names(s.t), len(answered)+1, "beside the PDFs there is only the marker")
}

// listAll follows a client's listing through every page.
func listAll[Item any](s *storm, a account) (items []Item) {
	for query := ""; ; {
		page := fetch[struct {
			Items []Item  `json:"items"`
			Next  *string `json:"next"`
		}](s, a, wire.PathEvidence+"?limit=500"+query)
		if items = append(items, page.Items...); page.Next == nil {
			return items
		}
		query = "&cursor=" + url.QueryEscape(*page.Next)
	}
}

func fetch[Body any](s *storm, a account, path string) (body Body) {
	content, _, err := s.caller.insist(s.ctx, a, http.MethodGet, path, nil, http.Header{})
	require.NoError(s.t, err)
	require.NoError(s.t, json.Unmarshal(content, &body))
	return body
}

// checkAdmissions counts the calls that were certainly accepted within each minute. Only a wipe may grant the limit anew.
func (s *storm) checkAdmissions(a account, lifted time.Time) {
	admitted, wiped := map[time.Time]int{}, map[time.Time]int{}
	for _, at := range s.wipes {
		wiped[at.Truncate(time.Minute)]++
	}
	for _, c := range s.calls[a] {
		if minute := c.notBefore.Truncate(time.Minute); c.notAfter.Before(minute.Add(time.Minute)) && c.notAfter.Before(lifted) {
			admitted[minute]++
		}
	}
	full := 0
	for minute, calls := range admitted {
		assert.LessOrEqual(s.t, calls, tightLimit*(1+wiped[minute]), "client %s at %v", a.name, minute)
		if calls >= tightLimit {
			full++
		}
	}
	s.t.Logf("client %s: reached its limit in %d of %d minutes", a.name, full, len(admitted))
	if *fullChaos {
		assert.Positive(s.t, full, "the limit was never put to the test")
	}
}
