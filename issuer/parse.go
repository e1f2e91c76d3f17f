package issuer

import (
	"context"
	"fmt"
	"time"

	"vidimus/evidence"
)

// quickToParse is the size of body that holds a core for too short a time to be worth a turn.
const quickToParse = 32 << 10

// turnToParse waits until the client has a core to spare for the body.
func (a *attempt) turnToParse(ctx context.Context, body []byte) (giveBack func(), err error) {
	if len(body) <= quickToParse {
		return func() {}, nil
	}
	if giveBack, err = a.parsers.Take(ctx, a.Client.ID); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return giveBack, nil
}

func (a *attempt) fingerprint(ctx context.Context) (fingerprint [32]byte, err error) {
	body, err := a.ReadBody()
	if err != nil {
		return fingerprint, err
	}
	giveBack, err := a.turnToParse(ctx, body)
	if err != nil {
		return fingerprint, err
	}
	defer giveBack()
	return evidence.Fingerprint(body)
}

func (a *attempt) parse(ctx context.Context) (*evidence.Batch, error) {
	body, err := a.ReadBody()
	if err != nil {
		return nil, err
	}
	if err := a.enter(); err != nil {
		return nil, err
	}
	giveBack, err := a.turnToParse(ctx, body)
	if err != nil {
		return nil, err
	}
	defer giveBack()
	if err := a.mayStart(); err != nil { // the backlog or the disk may have filled while the body came or waited
		return nil, err
	}
	defer a.observe(StageParse, time.Now())
	read := evidence.Read
	if a.Batch {
		read = evidence.ReadBatch
	}
	batch, err := read(body)
	if err != nil {
		return nil, err
	}
	return batch, batch.CheckImages(ctx)
}
