package worker

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/pdf"
)

func randomJob(size int) Job {
	source := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(source)
	return Job{Source: source}
}

func travelsWhole(t *testing.T, front *Remote, runner *stub, job Job) {
	t.Helper()
	result, err := front.Run(t.Context(), job)
	require.NoError(t, err)
	require.True(t, bytes.Equal(job.Source, result.PDF))
	<-runner.started
}

func TestLargeJobsCrossASmallRedisBesideSmallOnes(t *testing.T) {
	t.Parallel()
	server, runner := testenv.Redis(t, "--maxmemory", "8mb", "--maxmemory-policy", "noeviction"), newStub(4)
	startWorker(t, server.URL, runner)
	front, job := startFront(t, server.URL, 4), randomJob(32<<20)
	first, second := runInBackground(t.Context(), front, job), runInBackground(t.Context(), front, job)
	for len(first)+len(second) < 2 {
		travelsWhole(t, front, runner, randomJob(100))
	}
	require.NoError(t, <-first)
	require.NoError(t, <-second)
	assert.NotContains(t, server.Client().Info(t.Context(), "errorstats").Val(), "OOM")
	assert.Empty(t, mailboxes(t, server.Client()))
}

func TestAMessageMayEndAnywhereInAPiece(t *testing.T) {
	t.Parallel()
	server, runner := testenv.Redis(t), newStub(1)
	startWorker(t, server.URL, runner)
	front := startFront(t, server.URL, 1)
	order, err := encodeOrder(Job{})
	require.NoError(t, err)
	for _, size := range []int{pieceSize - 1, pieceSize, pieceSize + 1, 2 * pieceSize} {
		travelsWhole(t, front, runner, randomJob(size-len(order[0])))
	}
}

// It counts the whole process's allocations, so it is not parallel.
func TestTheReceiverMakesOneCopyAndTheSenderNone(t *testing.T) {
	server, runner := testenv.Redis(t), newStub(1)
	startWorker(t, server.URL, runner)
	front, job := startFront(t, server.URL, 1), randomJob(32<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	travelsWhole(t, front, runner, job)
	runtime.ReadMemStats(&after)
	// Each way allocates the message, and go-redis's short-lived replies add up to as much again.
	assert.Less(t, int(after.TotalAlloc-before.TotalAlloc), 5*len(job.Source))
}

func TestALostPieceNeverGivesAWrongPDF(t *testing.T) {
	t.Parallel()
	for step := range byte(8) { // two pieces each way, and the taking of each
		t.Run(fmt.Sprint(step+1), func(t *testing.T) {
			t.Parallel()
			server, runner := testenv.Redis(t), newStub(1)
			proxy := testenv.NewProxy(t, server.Addr)
			startWorker(t, "redis://"+proxy.Addr, runner)
			front, job := startFront(t, "redis://"+proxy.Addr, 1), randomJob(pieceSize+100)
			for _, lose := range []func(string){proxy.LoseRequest, proxy.LoseReply} {
				lose("\r\n\x00\x00\x00" + string(step+1))
				if result, err := front.Run(t.Context(), job); err == nil {
					assert.True(t, bytes.Equal(job.Source, result.PDF))
				} else {
					assert.ErrorIs(t, err, errLost)
				}
				assert.True(t, proxy.Lost())
				assert.Empty(t, mailboxes(t, server.Client()))
			}
		})
	}
}

func TestTooLargeIsPermanentAndKeepsItsDetails(t *testing.T) {
	t.Parallel()
	server, runner := testenv.Redis(t), newStub(1)
	cause := &pdf.TooLargeError{Bytes: pdf.MaxBytes + 1, Pages: 9000, Largest: "tables"}
	runner.fail = fmt.Errorf("sealing: %w", cause)
	startWorker(t, server.URL, runner)
	_, err := startFront(t, server.URL, 1).Run(t.Context(), Job{})
	require.EqualError(t, err, runner.fail.Error())
	assert.ErrorIs(t, err, ErrUnfit)
	var received *pdf.TooLargeError
	require.ErrorAs(t, err, &received)
	assert.Equal(t, cause, received)
}
