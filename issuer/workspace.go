package issuer

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"vidimus/evidence"
)

const (
	largeCall      = 1 << 20
	workspaceBytes = evidence.MaxRequestBytes * 3 / 2 // one of the largest, and others beside it
)

// workspace bounds the large calls that are between their turn and their commit. There each takes several times its size
// in memory, and PDFs are made faster than they are stored. Smaller calls never wait for it.
type workspace struct {
	bytes *semaphore.Weighted
	lines sync.Map // client id → a semaphore that lets one of its calls wait, so that clients enter in turn
}

func newWorkspace() *workspace { return &workspace{bytes: semaphore.NewWeighted(workspaceBytes)} }

func (s *workspace) enter(ctx context.Context, w *work) (leave func(), err error) {
	size := min(w.call.Load.Bytes, workspaceBytes)
	if size <= largeCall {
		return func() {}, nil
	}
	own, _ := s.lines.LoadOrStore(w.client.ID, semaphore.NewWeighted(1))
	line := own.(*semaphore.Weighted)
	if err := line.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer line.Release(1)
	if err := s.bytes.Acquire(ctx, size); err != nil {
		return nil, err
	}
	return func() { s.bytes.Release(size) }, nil
}
