package issuer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"vidimus/pdf"
	"vidimus/store"
	"vidimus/worker"
)

// Far beyond the largest document's need; it frees the slots of a job that hangs.
const jobTimeout = 5 * time.Minute

// sealDocuments makes one attempt at each PDF that the task lacks, one at a time for each slot that it holds.
func (i *Issuer) sealDocuments(t *task, queued time.Duration) error {
	errs := make([]error, len(t.sealed))
	var jobs errgroup.Group
	jobs.SetLimit(i.scheduler.Slots(t.cost()))
	var hopeless atomic.Bool
	for _, item := range t.unsealed() {
		jobs.Go(func() error {
			if hopeless.Load() {
				return nil
			}
			if t.sealed[item], errs[item] = i.seal(i.life, t, item, queued); isPermanent(errs[item]) {
				hopeless.Store(true)
			}
			return errs[item]
		})
	}
	first := jobs.Wait()
	// The gravest error decides what becomes of the call.
	for _, grave := range []func(error) bool{isPermanent, func(err error) bool { return errors.Is(err, worker.ErrCrashed) }} {
		if n := slices.IndexFunc(errs, grave); n >= 0 {
			return t.noteCrash(errs[n])
		}
	}
	return first
}

func (i *Issuer) seal(ctx context.Context, t *task, item int, queued time.Duration) (store.SealedPDF, error) {
	if i.Fleet().Capacity == 0 {
		return store.SealedPDF{}, ErrNoWorker
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	job, client, err := i.loadJob(ctx, t, item)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return store.SealedPDF{}, err
	}
	result, err := i.config.Runner.Run(ctx, job)
	if tooLarge, ok := errors.AsType[*pdf.TooLargeError](err); ok {
		err = &store.TooLarge{Position: item, Cause: tooLarge.Error()}
	}
	if err != nil {
		return store.SealedPDF{}, err
	}
	i.config.Observe(StageQueue, queued+max(0, time.Since(start)-result.RenderTime-result.SignTime))
	i.config.Observe(StageRender, result.RenderTime)
	if !job.Preview {
		i.config.Observe(StageSign, result.SignTime)
	}

	return store.SealedPDF{
		ID: job.ID, PDF: result.PDF, RenderConfigHash: i.renderConfigHash(&client, result.Certificate, result.Level),
		Seal: store.Seal{
			SHA256: result.SHA256[:], Size: int64(len(result.PDF)), Pages: result.Pages,
			SignedAt: result.SignedAt.UTC().Truncate(time.Microsecond), Level: result.Level, Warnings: result.Warnings,
		},
	}, nil
}

// loadJob also returns the client whose brand the job carries.
func (i *Issuer) loadJob(ctx context.Context, t *task, item int) (job worker.Job, client store.Client, err error) {
	client = t.client
	var logo []byte
	if client.LogoDigest != nil {
		if client, logo, err = i.config.Store.ClientWithLogo(ctx, client.ID); err != nil {
			return job, client, err
		}
	}
	job = worker.Job{
		ID: t.call.Items[item].ID, Cost: t.call.Items[item].Cost, RequestID: t.call.RequestID, Client: client.Name,
		Brand: pdf.Brand{Name: client.DisplayName, Logo: logo, Color: client.Color},
	}
	if i.config.PublicURL != "" {
		job.VerifyURL = i.config.PublicURL + "/verify/" + job.ID
	}
	if t.preview != nil {
		job.Preview, job.Source = true, t.preview
		return job, client, nil
	}
	if t.parsed != nil {
		job.Document, job.Source = t.parsed[item], t.parsed[item].Source
		return job, client, nil
	}
	job.Source, err = i.config.Store.Document(ctx, job.ID)
	if errors.Is(err, store.ErrNotFound) {
		err = store.ErrLeaseLost // another front has completed the call
	}
	return job, client, err
}
