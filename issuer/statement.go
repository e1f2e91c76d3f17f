package issuer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"vidimus/internal/backoff"
	"vidimus/ledger"
	"vidimus/signing/verify"
	"vidimus/worker"
)

// SealStatement has a worker draw and seal a statement, in the client's turn. Nothing is stored, numbered or charged.
// A whole export depends on it, so it is tried for as long as a call would wait.
func (i *Issuer) SealStatement(ctx context.Context, clientID, requestID string, statement *ledger.Statement) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, i.config.Wait)
	defer cancel()
	defer context.AfterFunc(i.life, cancel)()
	// The job has no Source, so a worker that does not know statements fails it.
	job := worker.Job{ID: i.config.Store.NewID(i.config.Now()), RequestID: requestID, Client: statement.Client, Statement: statement}
	for failures := 1; ; failures++ {
		pdf, err := i.runStatement(ctx, clientID, job)
		if err == nil {
			return pdf, nil
		}
		if isPermanent(err) || errors.Is(err, worker.ErrCrashed) || backoff.Sleep(ctx, retries.Delay(failures)) != nil {
			return nil, fmt.Errorf("sealing the statement: %w", err)
		}
	}
}

func (i *Issuer) runStatement(ctx context.Context, clientID string, job worker.Job) ([]byte, error) {
	slots, err := i.scheduler.Acquire(ctx, clientID, job.Cost)
	if err != nil {
		return nil, err
	}
	defer slots.Release()
	result, err := i.config.Runner.Run(ctx, job)
	if err != nil {
		return nil, err
	}
	// Whose root it is has been checked by the Runner.
	if sealed := verify.New(nil, nil).Verify(result.PDF, time.Now()).Statement; sealed == nil || sealed.JSON() != job.Statement.JSON() {
		return nil, errors.New("a worker of another version has sealed something else; upgrade it")
	}
	return result.PDF, nil
}
