package issuer

import (
	"context"

	"golang.org/x/sync/semaphore"

	"vidimus/evidence"
	"vidimus/internal/share"
)

const (
	largeCall      = 1 << 20
	workspaceBytes = evidence.MaxRequestBytes * 3 / 2 // one of the largest, and others beside it
)

// workspace bounds the large calls that are between their turn and their commit. There each takes several times its size
// in memory, and PDFs are made faster than they are stored. Smaller calls never wait for it.
type workspace struct {
	bytes *semaphore.Weighted
	line  share.Each // lets one call of each client wait, so that clients enter in turn
}

func newWorkspace() *workspace {
	return &workspace{bytes: semaphore.NewWeighted(workspaceBytes), line: share.Each{Allowance: 1}}
}

func (s *workspace) enter(ctx context.Context, w *work) (leave func(), err error) {
	size := min(w.call.Load.Bytes, workspaceBytes)
	if size <= largeCall {
		return func() {}, nil
	}
	leaveLine, err := s.line.Take(ctx, w.client.ID)
	if err != nil {
		return nil, err
	}
	defer leaveLine()
	if err := s.bytes.Acquire(ctx, size); err != nil {
		return nil, err
	}
	return func() { s.bytes.Release(size) }, nil
}
