package scale

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"vidimus/internal/redisconn"
	"vidimus/pdf"
	"vidimus/signing"
	"vidimus/worker"
)

// SlowWorker is a command that stands in for `vidimus worker`, whose signer cannot be slowed.
type SlowWorker struct{ Redis, Data string }

// Run serves until ctx ends.
func (w SlowWorker) Run(ctx context.Context) error {
	sealer, sealerErr := signing.Open(ctx, signing.Config{DataDir: w.Data})
	renderer, rendererErr := pdf.NewRenderer()
	client, err := redisconn.Open(w.Redis)
	if err := errors.Join(sealerErr, rendererErr, err); err != nil {
		return err
	}
	return worker.Serve(ctx, client, worker.NewLocal(renderer, &slowSealer{Sealer: sealer}, 1), slog.Default())
}

// slowSealer is like a token with one session.
type slowSealer struct {
	*signing.Sealer
	session sync.Mutex
}

func (s *slowSealer) Seal(ctx context.Context, file []byte, at time.Time) (signing.Sealed, error) {
	s.session.Lock()
	defer s.session.Unlock()
	time.Sleep(50 * time.Millisecond)
	return s.Sealer.Seal(ctx, file, at)
}
