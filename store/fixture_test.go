package store

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/admission"
	"vidimus/internal/testenv"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func clockAt(at time.Time) func() time.Time { return func() time.Time { return at } }

func noProgress(_, _ int64) {}

// fixture is a store with one client.
type fixture struct {
	*Store
	t        testing.TB
	dir, url string
	client   Client
	secret   string
}

func newFixture(t testing.TB, url string) *fixture {
	f := &fixture{t: t, dir: t.TempDir(), url: url}
	f.Store = f.open()
	var err error
	f.client, f.secret, err = f.AddClient(t.Context(), "shop", Settings{Price: new(int64(3))})
	require.NoError(t, err)
	return f
}

func (f *fixture) open() *Store {
	s, err := Open(f.t.Context(), f.dir, f.url)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { require.NoError(f.t, s.Close()) })
	return s
}

// onBoth runs a test on SQLite and on PostgreSQL.
func onBoth(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, newFixture(t, "")) })
	t.Run("postgres", func(t *testing.T) { test(t, newFixture(t, testenv.Database(t))) })
}

// draft makes a call with one document for each reference.
func (f *fixture) draft(key string, at time.Time, references ...string) (*Call, []Submission) {
	call := &Call{
		Key: NewKey(f.client.ID, key), ID: f.NewID(at), Price: f.client.Price, ExpiresAt: at.Add(time.Hour),
		FrontID: "front", Lease: rand.Text(), Load: admission.Load{Documents: len(references), Bytes: 100},
	}
	var submissions []Submission
	for _, reference := range references {
		document := fmt.Appendf(nil, "document of %s", reference)
		submissions = append(submissions, Submission{
			ID: f.NewID(at), Reference: reference, Fingerprint: [32]byte(digest(document)), Document: document,
		})
		call.Items = append(call.Items, Item{ID: submissions[len(submissions)-1].ID})
	}
	return call, submissions
}

func (f *fixture) accept(key string, at time.Time, references ...string) *Call {
	call, submissions := f.draft(key, at, references...)
	require.NoError(f.t, f.Accept(f.t.Context(), call, submissions, at))
	return call
}

func settlement(call *Call, at time.Time) Settlement {
	s := Settlement{Call: call, At: at, Notify: true}
	for _, item := range call.Items {
		if !item.Cached {
			s.Sealed = append(s.Sealed, sealed(item.ID, []byte("%PDF of "+item.ID+" under "+call.Lease), at))
		}
	}
	return s
}

func sealed(id string, pdf []byte, at time.Time) *SealedPDF {
	return &SealedPDF{ID: id, PDF: pdf, RenderConfigHash: []byte("edition"), Seal: Seal{
		SHA256: digest(pdf), Size: int64(len(pdf)), Pages: 1, SignedAt: at, Level: "B-B", Warnings: []string{"a warning"},
	}}
}

func (f *fixture) issue(key string, at time.Time, references ...string) *Call {
	call := f.accept(key, at, references...)
	require.NoError(f.t, f.Commit(f.t.Context(), settlement(call, at)))
	return call
}

func (f *fixture) erase(id string) error { return f.eraseAt(id, noon) }

func (f *fixture) eraseAt(id string, at time.Time) error {
	return f.Erase(f.t.Context(), f.client.ID, id, clockAt(at), func(time.Time) {})
}

// token gets one for the client's own credential.
func (f *fixture) token(secret string, at time.Time) (string, error) {
	grant, err := f.GrantBySecret(f.t.Context(), f.client.ID, secret)
	if err != nil {
		return "", err
	}
	return f.IssueToken(f.t.Context(), grant, at)
}

func (f *fixture) total() Tally {
	usage, err := f.Usage(f.t.Context(), f.client.ID, time.Time{}, time.Time{})
	require.NoError(f.t, err)
	return usage.Total
}

func (f *fixture) evidence(id string) Evidence {
	evidence, err := f.Evidence(f.t.Context(), f.client.ID, id)
	require.NoError(f.t, err)
	return evidence
}

func (f *fixture) findings() []string {
	audit, err := f.Audit(f.t.Context(), noProgress)
	require.NoError(f.t, err)
	return audit.Findings
}
