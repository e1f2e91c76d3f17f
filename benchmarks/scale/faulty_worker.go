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

// FaultyWorker is a command that stands in for `vidimus worker`, whose signer cannot be made to misbehave.
type FaultyWorker struct {
	Redis, Data string
	Delay       time.Duration `help:"How long each seal takes."`
	FailOver    int           `help:"The size in bytes over which every seal fails."`
}

// Run serves until ctx ends.
func (w FaultyWorker) Run(ctx context.Context) error {
	sealer, sealerErr := signing.Open(ctx, signing.Config{DataDir: w.Data})
	renderer, rendererErr := pdf.NewRenderer()
	client, err := redisconn.Open(w.Redis)
	if err := errors.Join(sealerErr, rendererErr, err); err != nil {
		return err
	}
	return worker.NewServer(client, worker.NewLocal(renderer, &faultySealer{Sealer: sealer, faults: w}, 1), slog.Default()).Serve(ctx)
}

// faultySealer is like a token with one session.
type faultySealer struct {
	*signing.Sealer
	faults  FaultyWorker
	session sync.Mutex
}

func (s *faultySealer) SealEvidence(ctx context.Context, file []byte, at time.Time, provenance *signing.Provenance) (signing.Sealed, error) {
	if s.faults.FailOver > 0 && len(file) > s.faults.FailOver {
		return signing.Sealed{}, errors.New("the signer takes no file of this size")
	}
	s.session.Lock()
	defer s.session.Unlock()
	time.Sleep(s.faults.Delay)
	return s.Sealer.SealEvidence(ctx, file, at, provenance)
}
