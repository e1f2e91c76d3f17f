package issuer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	job, look, err := i.loadJob(ctx, t, item)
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
		ID: job.ID, PDF: result.PDF, RenderConfigHash: i.renderConfigHash(t.client.Name, look, result.Certificate, result.Level),
		Seal: store.Seal{
			SHA256: result.SHA256[:], Size: int64(len(result.PDF)), Pages: result.Pages,
			SignedAt: result.SignedAt.UTC().Truncate(time.Microsecond), Level: result.Level, Warnings: result.Warnings,
			Sealer: result.Sealer, SubmittedPages: result.SubmittedPages,
		},
	}, nil
}

// loadLook returns how an item is headed. A logo and its digest are read together, since either may have been replaced.
func (i *Issuer) loadLook(ctx context.Context, t *task, item int) (look store.Look, logo []byte, err error) {
	if name := t.call.Items[item].Brand; name != "" {
		brand, logo, err := i.config.Store.BrandWithLogo(ctx, t.client.ID, name)
		if errors.Is(err, store.ErrNotFound) {
			err = fmt.Errorf("%w: its brand has been deleted", worker.ErrUnfit)
		}
		return brand.Look, logo, err
	}
	if t.client.LogoDigest == nil {
		return t.client.Look, nil, nil
	}
	client, logo, err := i.config.Store.ClientWithLogo(ctx, t.client.ID)
	return client.Look, logo, err
}

// loadJob also returns the look that the job carries.
func (i *Issuer) loadJob(ctx context.Context, t *task, item int) (job worker.Job, look store.Look, err error) {
	look, logo, err := i.loadLook(ctx, t, item)
	if err != nil {
		return job, look, err
	}
	job = worker.Job{
		ID: t.call.Items[item].ID, Cost: t.call.Items[item].Cost, RequestID: t.call.RequestID, Client: t.client.Name,
		Brand: pdf.Brand{Name: look.DisplayName, Logo: logo, Color: look.Color},
	}
	if i.config.PublicURL != "" {
		job.VerifyURL = i.config.PublicURL + "/verify/" + job.ID
	}
	if t.preview != nil {
		job.Preview, job.Source = true, t.preview
		return job, look, nil
	}
	if t.kept != nil {
		job.Document, job.Source = t.kept[item].parsed, t.kept[item].source
		return job, look, nil
	}
	job.Source, err = i.config.Store.Document(ctx, job.ID)
	if errors.Is(err, store.ErrNotFound) {
		err = store.ErrLeaseLost // another front has completed the call
	}
	return job, look, err
}
