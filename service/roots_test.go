package service

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/store"
	"vidimus/worker"
)

// busyRunner seals under one root, and does something else meanwhile.
type busyRunner struct {
	root      []byte
	meanwhile func()
}

func (r *busyRunner) Run(context.Context, worker.Job) (worker.Result, error) {
	r.meanwhile()
	return worker.Result{PDF: []byte("sealed"), Root: r.root}, nil
}

func (r *busyRunner) Fleet() worker.Fleet {
	return worker.Fleet{Capacity: 1, Seals: []worker.Seal{{Root: r.root}}}
}

func TestASealIsDroppedWhenItsRootIsRetiredDuringTheJob(t *testing.T) {
	ctx := t.Context()
	record, err := store.Open(ctx, t.TempDir(), "")
	require.NoError(t, err)
	defer record.Close()
	runner := &busyRunner{root: []byte("root"), meanwhile: func() {}}
	guard := newRootGuard(backend{runner: runner}, record, slog.New(slog.DiscardHandler))
	require.NoError(t, guard.start(ctx, runner))
	_, err = guard.Run(ctx, worker.Job{})
	require.NoError(t, err)

	runner.meanwhile = func() {
		require.NoError(t, record.SetRoot(ctx, store.Root{Certificate: runner.root, Status: store.RootRetired}))
		require.NoError(t, guard.refresh(ctx))
	}
	result, err := guard.Run(ctx, worker.Job{})
	require.Error(t, err)
	assert.NotErrorIs(t, err, worker.ErrUnfit, "another worker can do it")
	assert.Empty(t, result.PDF)
	assert.Zero(t, guard.Fleet().Capacity)
}
