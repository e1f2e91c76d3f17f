package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// PDF reads a whole file.
func (s *Store) PDF(ctx context.Context, id string) ([]byte, error) {
	evidence, err := s.EvidenceByID(ctx, id)
	if err != nil {
		return nil, err
	}
	file := s.OpenPDF(ctx, &evidence)
	defer file.Close()
	return io.ReadAll(file)
}

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(content)
	return content
}

func withPDFs(call *Call, pdfs ...[]byte) Settlement {
	s := Settlement{Call: call, At: noon}
	for n, pdf := range pdfs {
		s.Sealed = append(s.Sealed, sealed(call.Items[n].ID, pdf, noon))
	}
	return s
}

func (f *fixture) issuePDF(key string, pdf []byte) string {
	call := f.accept(key, noon, key)
	require.NoError(f.t, f.Commit(f.t.Context(), withPDFs(call, pdf)))
	return call.Items[0].ID
}

func (f *fixture) count(rows string) int64 {
	count, err := queryValue[int64](f.t.Context(), f.db.reader(), `SELECT COUNT(*) FROM `+rows)
	require.NoError(f.t, err)
	return count
}

func (f *fixture) requirePDF(id string, want []byte) {
	pdf, err := f.PDF(f.t.Context(), id)
	require.NoError(f.t, err)
	require.True(f.t, bytes.Equal(want, pdf), "the PDF of %s differs", id)
}

// steeredWrites lets a test decide the fate of each client's write.
type steeredWrites struct {
	database
	steer func(by clientWrite, write func() error) error
}

func (s steeredWrites) writeFor(ctx context.Context, by clientWrite, change func(session) error) error {
	return s.steer(by, func() error { return s.database.writeFor(ctx, by, change) })
}

func TestFilesOfEverySizeComeBackWholeAndByRange(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
		for _, size := range []int{1, PieceBytes, PieceBytes + 1, 2 * PieceBytes, 3*PieceBytes - 1} {
			content := noise(size)
			call, submissions := f.draft(fmt.Sprint(size), noon, "a")
			submissions[0].Document = content
			id := submissions[0].ID
			require.NoError(t, f.Accept(ctx, call, submissions, noon))
			document, err := f.Document(ctx, id)
			require.NoError(t, err)
			require.True(t, bytes.Equal(content, document))
			require.Empty(t, f.findings())

			require.NoError(t, f.Commit(ctx, withPDFs(call, content)))
			_, err = f.Document(ctx, id)
			require.ErrorIs(t, err, ErrNotFound)
			f.requirePDF(id, content)
			file := f.OpenPDF(ctx, new(f.evidence(id)))
			for range 10 {
				from := random.IntN(size)
				part := make([]byte, 1+random.IntN(size-from))
				_, err := file.Seek(int64(from), io.SeekStart)
				require.NoError(t, err)
				_, err = io.ReadFull(file, part)
				require.NoError(t, err)
				require.True(t, bytes.HasPrefix(content[from:], part))
			}
			require.Empty(t, f.findings())
			require.NoError(t, f.erase(id))
			assert.Zero(t, f.count("objects")+f.count("pieces"))
		}
	})
}

func TestNoTransactionCarriesALargeFileOrBatch(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		var mu sync.Mutex
		var largest int64
		f.db = steeredWrites{f.db, func(by clientWrite, write func() error) error {
			mu.Lock()
			largest = max(largest, by.bytes)
			mu.Unlock()
			return write()
		}}
		f.issuePDF("large", noise(5*PieceBytes))
		assert.EqualValues(t, PieceBytes, largest)

		call := f.accept("batch", noon, make([]string, 20)...)
		require.NoError(t, f.Commit(t.Context(), withPDFs(call, slices.Repeat([][]byte{noise(PieceBytes)}, 20)...)))
		assert.EqualValues(t, maxInlineBytes, largest)
		f.requirePDF(call.Items[19].ID, noise(PieceBytes))
	})
}

// A copy of each piece would come to more than the file. Under the race detector, pools drop enough to make half of it.
func TestReadingPiecesAllocatesNoCopyOfThem(t *testing.T) {
	const size = 96 * PieceBytes
	for _, url := range []string{"", testenv.Database(t)} {
		f := newFixture(t, url)
		file := f.OpenPDF(t.Context(), new(f.evidence(f.issuePDF("key", noise(size)))))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := io.Copy(io.Discard, file)
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size))
	}
}

// Each write of a call with a large document and PDF is the last before a crash, or alone is lost or reported failed.
func TestEachWriteOfALargeCallMayFail(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx, content, db := t.Context(), noise(PieceBytes+1), f.db
		for _, fault := range []string{"crash", "lost", "stored"} {
			var writes atomic.Int64
			for failing := int64(1); writes.Swap(0) >= failing-1; failing++ {
				f.db = steeredWrites{db, func(_ clientWrite, write func() error) error {
					if n := writes.Add(1); n < failing || n > failing && fault != "crash" {
						return write()
					}
					if fault == "stored" {
						assert.NoError(t, write())
					}
					return ErrInDoubt
				}}
				call, submissions := f.draft(fmt.Sprint(fault, failing), noon, "a")
				submissions[0].Document = content
				id := submissions[0].ID
				for _, step := range []func() error{
					func() error { return f.Accept(ctx, call, submissions, noon) },
					func() error { return f.Commit(ctx, withPDFs(call, content)) },
					func() error { f.requirePDF(id, content); return nil },
				} {
					if step() != nil {
						f.db = db
						err := step()
						require.True(t, err == nil || errors.Is(err, ErrKeyTaken) || errors.Is(err, ErrLeaseLost), err)
					}
				}
				if _ = f.erase(id); f.evidence(id).Status != Erased {
					f.db = db
					require.NoError(t, f.erase(id))
				}
				f.db = db
				require.NoError(t, f.Sweep(ctx, noon))
				require.Zero(t, f.count("objects")+f.count("pieces"), "%s at write %d", fault, failing)
			}
		}
		assert.Empty(t, f.findings())
	})
}

func TestTheSweepTakesOnlyExpiredAnnouncementsAndTheirCommitThenFails(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx, content, db := t.Context(), noise(PieceBytes+1), f.db
		kept := f.issuePDF("kept", content)
		for _, age := range []time.Duration{announcementLife - 1, announcementLife} {
			call, writes := f.accept(age.String(), noon, "a"), 0
			f.db = steeredWrites{db, func(_ clientWrite, write func() error) error {
				if writes++; writes == 4 { // after the announcement and two pieces
					require.NoError(t, f.Sweep(ctx, noon.Add(age)))
				}
				return write()
			}}
			assert.Equal(t, age < announcementLife, f.Commit(ctx, withPDFs(call, content)) == nil)
			f.db = db
		}
		assert.EqualValues(t, 4, f.count("pieces"))
		f.requirePDF(kept, content)
		assert.Empty(t, f.findings())
	})
}

func TestADamagedOrErasedFileNeverReadsToItsEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		ctx, content := t.Context(), noise(3*PieceBytes)
		for damage, want := range map[string]error{
			`DELETE FROM pieces WHERE position = 1`:                                                          fs.ErrNotExist,
			`UPDATE pieces SET content = substr(content, 2) WHERE position = 2`:                              errDamaged,
			`UPDATE pieces SET content = (SELECT content FROM pieces WHERE position = 0) WHERE position = 1`: errDamaged,
		} {
			id := f.issuePDF(damage, content)
			_, err := f.writeOne(ctx, damage)
			require.NoError(t, err)
			pdf, err := f.PDF(ctx, id)
			require.ErrorIs(t, err, want)
			assert.Less(t, len(pdf), len(content))
			assert.Len(t, f.findings(), 1)
			require.NoError(t, f.erase(id))
		}

		id := f.issuePDF("erased", content)
		file := f.OpenPDF(ctx, new(f.evidence(id)))
		_, err := file.Read(make([]byte, 10))
		require.NoError(t, err)
		require.NoError(t, f.erase(id))
		_, err = io.ReadAll(file)
		require.ErrorIs(t, err, ErrErased)
	})
}

// Last pieces of many sizes, deleted out of order, are what makes SQLite move rows.
func TestErasureLeavesNothingOfPiecesInTheFiles(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	random := rand.New(rand.NewPCG(1, 2))
	ids, kept, found := map[int]string{}, map[string]bool{}, map[string]bool{}
	for round := range slices.Chunk(random.Perm(90), 30) {
		for _, n := range round {
			fact := fmt.Appendf(nil, "<fact %03d>", n)
			ids[n] = f.issuePDF(fmt.Sprint(n), slices.Concat(fact, make([]byte, PieceBytes), bytes.Repeat(fact, random.IntN(300))))
		}
		for _, n := range slices.Sorted(slices.Values(round)) {
			if n%4 == 0 {
				kept[fmt.Sprintf("<fact %03d>", n)] = true
			} else {
				require.NoError(t, f.erase(ids[n]))
			}
		}
	}
	for _, content := range contents(t, f.dir) {
		for _, match := range regexp.MustCompile(`<fact \d{3}>`).FindAll(content, -1) {
			found[string(match)] = true
		}
	}
	assert.Equal(t, kept, found)
}

func TestPDFsThatFormatOneStoredWholeDownloadAndErase(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"", testenv.Database(t)} {
		f, ctx := earlier(t, 1, url), t.Context()
		pdfs := map[string][]byte{}
		for n, size := range []int{maxInlineBytes, maxInlineBytes + 1} {
			id, pdf := f.idsOf(`status = 'completed'`)[n], append(noise(size-7), "<whole>"...)
			f.change(`UPDATE pdfs SET content = $2 WHERE evidence_id = $1`, id, pdf)
			f.change(`UPDATE evidence SET size = $2, sha256 = $3 WHERE id = $1`, id, size, digest(pdf))
			pdfs[id] = pdf
		}
		erased := f.idsOf(`status = 'erased'`)
		var err error
		f.Store, err = OpenFor(ctx, Read, f.dir, url)
		require.NoError(t, err)
		require.Empty(t, f.findings())
		require.NoError(t, f.Close())

		f.Store = f.openFor(Change)
		require.Empty(t, f.findings())
		assert.EqualValues(t, len(erased)+1, f.count("pdfs WHERE content IS NULL"))
		for id, pdf := range pdfs {
			f.requirePDF(id, pdf)
			require.NoError(t, f.erase(id))
		}
		assert.Zero(t, f.count("pieces"))
		for name, content := range contents(t, f.dir) {
			assert.False(t, bytes.Contains(content, []byte("<whole>")), name)
		}
	}
}
