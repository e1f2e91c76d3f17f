package issuer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"vidimus/admission"
	"vidimus/evidence"
	"vidimus/pdf"
	"vidimus/store"
	"vidimus/worker"
)

// Preview draws a request's document as Issue would, but seals, stores and charges nothing. It takes no key, and ends
// with ctx. On success it calls deliver, and the PDF counts toward the client's memory until that returns.
func (i *Issuer) Preview(ctx context.Context, request Request, deliver func(Answer)) (Answer, error) {
	c := &call{Issuer: i, Request: request}
	err := c.preview(ctx, deliver)
	if admission.IsRefusal(err) && ctx.Err() == nil {
		c.meter.Refund(ctx)
	}
	return c.conclude(ctx, err)
}

// preview takes the steps of serve, but for the two commits.
func (c *call) preview(ctx context.Context, deliver func(Answer)) (err error) {
	if err := c.checkCapacity(ctx); err != nil {
		return err
	}
	if c.ticket, err = c.tickets.Take(c.Client.ID, c.Token); err != nil {
		return err
	}
	defer c.ticket.Close()
	t, err := c.acceptPreview(ctx)
	if err != nil {
		return err
	}
	c.ticket.ReleaseCore() // The memory stays taken, since the document waits nowhere else.
	drawn, err := c.drawPreview(ctx, t)
	if err != nil {
		return err
	}
	c.answer.Results[0].Seal, c.answer.Results[0].PDF, c.answer.Quota = drawn.Seal, drawn.PDF, c.meter.Decision
	deliver(c.answer)
	return nil
}

func (c *call) acceptPreview(ctx context.Context) (*task, error) {
	body, err := c.ticket.ReadBody(ctx, c.Body, c.Length, evidence.MaxRequestBytes)
	if err != nil {
		return nil, err
	}
	if body, err = c.sourceOf(ctx, body); err != nil {
		return nil, err
	}
	batch, err := c.parse(ctx, body)
	if err != nil {
		return nil, err
	}
	document := batch.Documents[0]
	t := newTask(store.Call{Items: itemsOf(batch)}, c.Client)
	if _, err := c.checkBrandsAndDates(ctx, batch, t.call.Items, c.config.Now()); err != nil {
		return nil, err
	}
	t.call.Items[0].ID = pdf.PreviewID
	t.call.Load.Documents, t.call.Load.Bytes, t.preview = 1, int64(len(document.Source)), document.Source
	return c.accept(ctx, t, make([]Result, 1), func() error { return c.checkContent(ctx, t, batch) })
}

// drawPreview makes one attempt, in the client's turn. Nothing is lost if the caller has to send it again.
func (c *call) drawPreview(ctx context.Context, t *task) (store.SealedPDF, error) {
	defer c.release(t)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()

	queued := time.Now()
	patience, stopWaiting := context.WithTimeout(ctx, c.config.Wait)
	defer stopWaiting()
	slots, err := c.scheduler.Acquire(patience, c.Client.ID, t.cost())
	if err != nil {
		return store.SealedPDF{}, err
	}
	defer slots.Release()
	drawn, err := c.seal(ctx, t, 0, time.Since(queued))
	switch _, tooLarge := errors.AsType[*store.TooLarge](err); {
	case tooLarge:
		return store.SealedPDF{}, err
	case errors.Is(err, worker.ErrUnfit), errors.Is(err, worker.ErrCrashed):
		return store.SealedPDF{}, fmt.Errorf("%w: %w", ErrFailed, err)
	case err != nil:
		return store.SealedPDF{}, fmt.Errorf("%w: %w", admission.ErrUnavailable, err)
	case drawn.Level != "":
		return store.SealedPDF{}, fmt.Errorf("%w: a worker of an older version has sealed a preview; upgrade it", admission.ErrUnavailable)
	}
	t.preview = nil
	return drawn, c.ticket.HoldAnswer(ctx, drawn.Size)
}
