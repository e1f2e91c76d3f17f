package bucket

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/store"
	"vidimus/store/bucket/buckettest"
)

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = mathrand.NewChaCha8([32]byte{}).Read(content)
	return content
}

func noProgress(_, _ int64) {}

// later is when all that is announced now has expired.
func later() time.Time { return time.Now().Add(15 * time.Minute) }

// site is an installation with one client.
type site struct {
	t                       *testing.T
	dir, database, clientID string
	pdfs                    map[string][]byte
}

func newSite(t *testing.T, database string) *site {
	s := &site{t: t, dir: t.TempDir(), database: database, pdfs: map[string][]byte{}}
	record := s.open(store.Create, "")
	client, _, err := record.AddClient(t.Context(), "shop", store.Settings{})
	require.NoError(t, err)
	require.NoError(t, record.Close())
	s.clientID = client.ID
	return s
}

func (s *site) open(access store.Access, files string) *store.Store {
	record, err := store.OpenFor(s.t.Context(), access, s.dir, s.database)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = record.Close() }) // the test may have done so
	require.NoError(s.t, Use(s.t.Context(), record, files))
	return record
}

func (s *site) refuses(access store.Access, files, message string) {
	record, err := store.OpenFor(s.t.Context(), access, s.dir, s.database)
	require.NoError(s.t, err)
	require.ErrorContains(s.t, Use(s.t.Context(), record, files), message)
	require.NoError(s.t, record.Close())
}

func (s *site) accept(record *store.Store, size int) store.Settlement {
	now, pdf := time.Now(), noise(size)
	id, digest := record.NewID(now), sha256.Sum256(pdf)
	call := &store.Call{Key: store.NewKey(s.clientID, id), ID: id, Lease: rand.Text(), Items: []store.Item{{ID: id}}, ExpiresAt: later()}
	require.NoError(s.t, record.Accept(s.t.Context(), call, []store.Submission{{ID: id, Document: []byte("{}")}}, now))
	s.pdfs[id] = pdf
	return store.Settlement{Call: call, At: now, Sealed: []*store.SealedPDF{{ID: id, PDF: pdf, Seal: store.Seal{SHA256: digest[:], Size: int64(size)}}}}
}

func (s *site) issue(record *store.Store, size int) string {
	settlement := s.accept(record, size)
	require.NoError(s.t, record.Commit(s.t.Context(), settlement))
	return settlement.Call.ID
}

func (s *site) erase(record *store.Store, id string) {
	assert.NoError(s.t, record.Erase(s.t.Context(), s.clientID, id, time.Now, func(time.Time) {}))
	delete(s.pdfs, id)
}

func (s *site) openPDF(record *store.Store, id string) *store.File {
	evidence, err := record.EvidenceByID(s.t.Context(), id)
	require.NoError(s.t, err)
	return record.OpenPDF(s.t.Context(), &evidence)
}

// isWhole returns the ids of the PDFs, which it has read and audited.
func (s *site) isWhole(record *store.Store) (ids []string) {
	for id, want := range s.pdfs {
		file := s.openPDF(record, id)
		pdf, _ := io.ReadAll(file)
		require.NoError(s.t, file.Close())
		require.True(s.t, bytes.Equal(want, pdf))
		ids = append(ids, id)
	}
	audit, err := record.Audit(s.t.Context(), noProgress)
	require.NoError(s.t, err)
	require.Empty(s.t, audit.Findings)
	require.EqualValues(s.t, len(ids), audit.PDFs)
	return ids
}

func TestPDFsAreMovedIssuedErasedBackedUpAndTransferred(t *testing.T) {
	onEach(t, func(t *testing.T, b *buckettest.Bucket) {
		s, ctx := newSite(t, ""), t.Context()
		front := s.open(store.Serve, "")
		s.issue(front, 100)
		large := s.issue(front, 2*store.PieceBytes+1)
		s.refuses(store.Change, b.URL, "restart every front with --files first")
		require.NoError(t, front.Close())

		front = s.open(store.Serve, b.URL)
		s.erase(front, s.issue(front, 200))
		require.Equal(t, []string{s.issue(front, 300)}, b.PDFs(t))
		download := s.openPDF(front, large)
		_, err := io.CopyN(io.Discard, download, 10)
		require.NoError(t, err)
		moved, findings, err := s.open(store.Change, b.URL).MovePDFs(ctx, noProgress)
		require.NoError(t, err)
		assert.EqualValues(t, 2, moved, findings)
		_, _ = io.Copy(io.Discard, download)
		require.NoError(t, download.Close(), "it follows the file")
		require.ElementsMatch(t, s.isWhole(front), b.PDFs(t))

		held := b.Names(t)
		backup := &site{t: t, dir: filepath.Join(t.TempDir(), "backup"), clientID: s.clientID, pdfs: map[string][]byte{}}
		for id, pdf := range s.pdfs {
			backup.pdfs[id] = pdf
		}
		require.NoError(t, s.open(store.Read, b.URL).Backup(ctx, backup.dir, noProgress))
		backup.refuses(store.Serve, b.URL, "belongs to another installation")
		restored := backup.open(store.Serve, "")
		backup.isWhole(restored)
		backup.erase(restored, large)
		require.NoError(t, restored.Sweep(ctx, later()))
		require.Equal(t, held, b.Names(t))

		require.NoError(t, front.Close())
		from := s.open(store.Move, b.URL)
		s.database = testenv.Database(t)
		_, err = store.Transfer(ctx, from, s.open(store.Create, ""), noProgress)
		require.NoError(t, err)
		s.refuses(store.Serve, "", "name it with --files")
		s.refuses(store.Read, buckettest.Folder(t).URL, "does not name this installation's bucket")
		front = s.open(store.Serve, b.URL)
		s.erase(front, large)
		require.ElementsMatch(t, s.isWhole(front), b.PDFs(t))
		assert.Len(t, b.Names(t), len(s.pdfs)+1)
	})
}

func TestAMoveIsResumedAndNeverUndoesAnErasure(t *testing.T) {
	t.Parallel()
	for _, database := range []string{"", testenv.Database(t)} {
		s, b := newSite(t, database), buckettest.S3(t)
		proxy, record := buckettest.NewProxy(t, b), s.open(store.Change, "")
		erased := s.issue(record, 100)
		for range 30 {
			s.issue(record, 100)
		}
		record = s.open(store.Change, proxy.URL)
		var once sync.Once
		proxy.Fail(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Method == http.MethodPut && strings.Contains(r.URL.Path, erased) {
				once.Do(func() { assert.NoError(t, record.Erase(t.Context(), s.clientID, erased, time.Now, func(time.Time) {})) })
			}
			server.ServeHTTP(w, r)
		})
		ctx, interrupt := context.WithCancel(t.Context())
		first, _, err := record.MovePDFs(ctx, func(done, _ int64) {
			if done == 12 {
				interrupt()
			}
		})
		interrupt()
		require.Error(t, err)
		rest, _, err := record.MovePDFs(t.Context(), noProgress)
		require.NoError(t, err)
		assert.True(t, rest > 0 && first+rest <= 30, "%d, then %d", first, rest)
		delete(s.pdfs, erased)
		require.NoError(t, record.Sweep(t.Context(), later()))
		require.ElementsMatch(t, s.isWhole(record), b.PDFs(t))
	}
}

func TestFailedAndLateWritesLeaveNothingAfterTheSweep(t *testing.T) {
	t.Parallel()
	s, b, ctx := newSite(t, ""), buckettest.VersionedS3(t), t.Context()
	proxy := buckettest.NewProxy(t, b)
	front := s.open(store.Serve, proxy.URL)
	for _, stored := range []bool{false, true} {
		settlement := s.accept(front, 100)
		proxy.Fail(buckettest.FailWrites(stored))
		require.Error(t, front.Commit(ctx, settlement))
		proxy.Heal()
		require.NoError(t, front.Commit(ctx, settlement))
		s.isWhole(front)

		proxy.Fail(buckettest.FailWrites(stored))
		require.Error(t, front.Erase(ctx, s.clientID, settlement.Call.ID, time.Now, func(time.Time) {}))
		proxy.Heal()
		require.NoError(t, front.Sweep(ctx, time.Now()))
		delete(s.pdfs, settlement.Call.ID)
		require.Empty(t, b.PDFs(t), "an erasure that was recorded is finished at once, for every attempt")
	}

	settlement := s.accept(front, 100)
	proxy.Fail(buckettest.FailWrites(true))
	require.Error(t, front.Commit(ctx, settlement))
	proxy.Heal()
	arrive := make(chan func(), 1)
	proxy.Fail(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodPut {
			server.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		late := r.Clone(context.Background())
		late.Body = io.NopCloser(bytes.NewReader(body))
		arrive <- func() { server.ServeHTTP(httptest.NewRecorder(), late) }
		w.WriteHeader(http.StatusInsufficientStorage)
	})
	require.Error(t, front.Commit(ctx, settlement))
	proxy.Heal()
	require.NoError(t, front.Commit(ctx, settlement))
	s.erase(front, settlement.Call.ID)
	(<-arrive)()
	require.Len(t, b.PDFs(t), 1)
	require.NoError(t, front.Sweep(ctx, later()))
	assert.Len(t, b.Names(t), 1)
}

func TestFrontsAgreeOnOneBucketAndOneWithoutItStopsTakingCalls(t *testing.T) {
	t.Parallel()
	s, b, ctx := newSite(t, testenv.Database(t)), buckettest.S3(t), t.Context()
	old := s.open(store.Serve, "")
	require.NoError(t, old.Check(ctx))
	fronts := make([]*store.Store, 4)
	var starts sync.WaitGroup
	for n := range fronts {
		starts.Go(func() { fronts[n] = s.open(store.Serve, b.URL) })
	}
	starts.Wait()
	require.ErrorContains(t, old.Check(ctx), "name it with --files")
	require.Error(t, old.Writable())

	id := s.issue(fronts[0], 100)
	require.Error(t, old.Erase(ctx, s.clientID, id, time.Now, func(time.Time) {}), "it cannot say that the PDF is gone")
	require.NoError(t, fronts[1].Sweep(ctx, time.Now()))
	assert.Empty(t, b.PDFs(t))
}

func TestAuditAndBackupNameThePDFsThatABucketLostOrChanged(t *testing.T) {
	t.Parallel()
	s, b, ctx := newSite(t, ""), buckettest.Folder(t), t.Context()
	front, bucket := s.open(store.Serve, b.URL), open(t, b.URL)
	lost, changed, erased := s.issue(front, 100), s.issue(front, 100), s.issue(front, 100)
	s.issue(front, 100)
	names := b.Names(t)
	nameOf := func(id string) string {
		return names[slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, id) })]
	}
	require.NoError(t, bucket.Delete(ctx, nameOf(lost)))
	require.NoError(t, bucket.Write(ctx, nameOf(changed), 100, bytes.NewReader(make([]byte, 100))))
	audit, err := front.Audit(ctx, noProgress)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{
		"evidence " + lost + ": its PDF is missing, in whole or in part",
		"evidence " + changed + ": its PDF does not match the recorded digest and size",
	}, audit.Findings)

	backup := &site{t: t, dir: t.TempDir()}
	err = s.open(store.Read, b.URL).Backup(ctx, backup.dir, func(done, total int64) {
		if done == total && s.pdfs[erased] != nil { // the database has been copied
			s.erase(front, erased)
		}
	})
	require.ErrorContains(t, err, lost)
	require.ErrorContains(t, err, changed)
	audit, err = backup.open(store.Read, b.URL).Audit(ctx, noProgress)
	require.NoError(t, err)
	assert.Len(t, audit.Findings, 2)
	assert.EqualValues(t, 1, audit.PDFs)
}
