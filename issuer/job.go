package issuer

import (
	"context"
	"errors"
	"time"

	"vidimus/pdf"
	"vidimus/store"
	"vidimus/worker"
)

// Far beyond the largest document's need; it frees the turn of a job that hangs.
const jobTimeout = 5 * time.Minute

// sealInTurn makes one try at an item's PDF. Its document and logo are loaded only once it is its turn.
func (i *Issuer) sealInTurn(ctx context.Context, w *work, item int) (store.SealedPDF, error) {
	start := time.Now()
	if err := i.turns.take(ctx, w.client.ID); err != nil {
		return store.SealedPDF{}, err
	}
	defer i.turns.giveBack(w.client.ID)
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()

	job, client, err := i.job(ctx, w, item)
	if err != nil {
		return store.SealedPDF{}, err
	}
	result, err := i.config.Runner.Run(ctx, job)
	if err != nil {
		return store.SealedPDF{}, err
	}
	i.config.Observe(StageQueue, max(0, time.Since(start)-result.RenderTime-result.SignTime))
	i.config.Observe(StageRender, result.RenderTime)
	i.config.Observe(StageSign, result.SignTime)

	return store.SealedPDF{
		ID: job.ID, PDF: result.PDF, RenderConfigHash: i.edition(&client, result.Certificate, result.Level),
		Seal: store.Seal{
			SHA256: result.SHA256[:], Size: int64(len(result.PDF)), Pages: result.Pages,
			SignedAt: result.SignedAt.UTC().Truncate(time.Microsecond), Level: result.Level, Warnings: result.Warnings,
		},
	}, nil
}

// job also returns the client whose brand it carries.
func (i *Issuer) job(ctx context.Context, w *work, item int) (job worker.Job, client store.Client, err error) {
	client = w.client
	var logo []byte
	if client.LogoDigest != nil {
		if client, logo, err = i.config.Record.ClientWithLogo(ctx, client.ID); err != nil {
			return job, client, err
		}
	}
	job = worker.Job{
		ID: w.call.Items[item].ID, RequestID: w.call.RequestID, Client: client.Name, Cost: w.call.Items[item].Cost,
		Brand: pdf.Brand{Name: client.DisplayName, Logo: logo, Color: client.Color},
	}
	if i.config.PublicURL != "" {
		job.VerifyURL = i.config.PublicURL + "/verify/" + job.ID
	}
	if w.parsed != nil {
		job.Document, job.Source = w.parsed[item], w.parsed[item].Source
		return job, client, nil
	}
	job.Source, err = i.config.Record.Document(ctx, job.ID)
	if errors.Is(err, store.ErrNotFound) {
		err = store.ErrLeaseLost // another front has completed the call
	}
	return job, client, err
}
