package issuer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"vidimus/clientconfig"
	"vidimus/evidence"
	"vidimus/store"
)

const (
	// So much of a title is kept, to name a download.
	maxTitleLength = 60
	// An erase_after that is older cannot be explained by a call that was held up.
	maxErasureAge = 24 * time.Hour
)

// submissionOf returns what is stored of a document that is accepted now.
func (c *call) submissionOf(document *evidence.Document, now time.Time) store.Submission {
	record := &document.Record
	submission := store.Submission{
		Reference: document.Reference, Fingerprint: document.Fingerprint, Document: document.Source, Tags: record.Tags,
		Retention: c.Client.RetentionAt(now, store.Retention{KeepUntil: record.KeepUntil, EraseAfter: record.EraseAfter}),
	}
	if document.Reference == "" {
		submission.Title = fmt.Sprintf("%.*s", maxTitleLength, strings.TrimSpace(document.Title))
	}
	return submission
}

// checkBrandsAndDates makes the checks that need the record or the clock, and returns each item's look.
func (c *call) checkBrandsAndDates(ctx context.Context, batch *evidence.Batch, items []store.Item, now time.Time) ([]store.Look, error) {
	looks, err := c.looksOf(ctx, items)
	if err != nil {
		return nil, err
	}
	return looks, c.checkErasureDates(batch, now)
}

// checkErasureDates refuses evidence that would be charged for and erased at once, as a date that was never set would have it.
func (c *call) checkErasureDates(batch *evidence.Batch, now time.Time) error {
	var invalid evidence.InvalidError
	for n, document := range batch.Documents {
		if after := document.Record.EraseAfter; !after.IsZero() && now.Sub(after) > maxErasureAge {
			invalid.Errors = append(invalid.Errors, c.fieldError(n, "/record/erase_after",
				"is more than a day in the past, so the evidence would be erased at once; give a time to come, or leave it out"))
		}
	}
	if invalid.Errors != nil {
		return &invalid
	}
	return nil
}

// looksOf returns how each item would be headed now, or an *evidence.InvalidError if one names a brand that the client lacks.
func (c *call) looksOf(ctx context.Context, items []store.Item) ([]store.Look, error) {
	looks := make([]store.Look, len(items))
	var invalid evidence.InvalidError
	for n, item := range items {
		if looks[n] = c.Client.Look; item.Brand == "" || item.Cached {
			continue
		}
		brand, err := store.Brand{}, store.ErrNotFound
		if clientconfig.CheckName(item.Brand) == nil {
			brand, err = c.config.Store.Brand(ctx, c.Client.ID, item.Brand)
		}
		if looks[n] = brand.Look; errors.Is(err, store.ErrNotFound) {
			invalid.Errors = append(invalid.Errors, c.fieldError(n, "/brand",
				fmt.Sprintf("%.100q is none of this client's brands; create it first, with PUT /api/v1/brands/NAME", item.Brand)))
		} else if err != nil {
			return nil, databaseError(err)
		}
	}
	if invalid.Errors != nil {
		return nil, &invalid
	}
	return looks, nil
}

func (c *call) fieldError(document int, pointer, detail string) evidence.FieldError {
	if c.Batch {
		pointer = fmt.Sprint("/documents/", document, pointer)
	}
	return evidence.FieldError{Pointer: pointer, Detail: detail}
}

func itemsOf(batch *evidence.Batch) []store.Item {
	items := make([]store.Item, len(batch.Documents))
	for n, document := range batch.Documents {
		items[n] = store.Item{Cost: document.Cost, Brand: document.Brand}
	}
	return items
}
