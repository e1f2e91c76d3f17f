package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"vidimus/store"
	"vidimus/trail"
)

type reapplyCommand struct {
	Logs []string `arg:"" name:"log" help:"The logs of every front since the backup was begun, in any order; - reads standard input."`
	storeFlags
	DryRun bool `help:"Only say what would be done."`
}

func (reapplyCommand) Help() string {
	return `A restored backup knows nothing of later erasures, holds and releases. Run this before you start the service on it.
It passes over the log's other lines, and what is so already.

Examples:

	vidimus reapply vidimus.log --dry-run
	journalctl -u vidimus --since 2027-01-04 | vidimus reapply - --data /var/lib/vidimus`
}

func (c reapplyCommand) Run(ctx context.Context) error {
	var entries []trail.Entry
	for _, path := range c.Logs {
		read, err := readTrail(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		fmt.Fprintf(os.Stderr, "%s: %d lines of the trail\n", path, len(read))
		entries = append(entries, read...)
	}
	return c.withExisting(ctx, func(record *store.Store) error {
		var changed, unknown int
		var failures error
		outcomes := trail.Outcomes(entries)
		for _, id := range slices.Sorted(maps.Keys(outcomes)) {
			switch done, err := c.reapply(ctx, record, outcomes[id]); {
			case errors.Is(err, store.ErrNotFound):
				unknown++
			case errors.Is(err, store.ErrPending):
				failures = errors.Join(failures, fmt.Errorf("%s was still being made at the backup: start the service, and then run this again", id))
			case err != nil:
				failures = errors.Join(failures, fmt.Errorf("cannot %s %s: %w", outcomes[id].Action, id, err))
			case done:
				changed++
				fmt.Println(outcomes[id].Action, id)
			}
		}
		verb := map[bool]string{false: "Changed", true: "To change"}[c.DryRun]
		fmt.Printf("Evidence in the log: %d. %s: %d. Not in this record: %d.\n", len(outcomes), verb, changed, unknown)
		return failures
	})
}

func readTrail(path string) ([]trail.Entry, error) {
	if path == standardStream {
		return trail.Read(os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return trail.Read(file)
}

// reapply brings one piece of evidence to where the log leaves it, and says whether it was not there.
func (c reapplyCommand) reapply(ctx context.Context, record *store.Store, last trail.Entry) (bool, error) {
	evidence, err := record.EvidenceByID(ctx, last.EvidenceID)
	heldSince := evidence.HeldAt.After(last.At) // the record is newer than the log
	switch {
	case err != nil:
		return false, err
	case last.Action == trail.Hold && evidence.Status == store.Erased:
		return false, errors.New("it has been erased since; restore the backup again, and run this before the service")
	case last.Action == trail.Erase && heldSince:
		return false, errors.New("a hold was placed on it after that erasure")
	case evidence.Status == store.Erased, last.Action == trail.Hold && evidence.Held(), last.Action == trail.Release && (heldSince || !evidence.Held()):
		return false, nil
	case c.DryRun:
		return true, nil
	case last.Action == trail.Hold:
		return true, record.Hold(ctx, evidence.ClientID, evidence.ID, "", last.At)
	case last.Action == trail.Release:
		return true, record.RepeatRelease(ctx, evidence.ClientID, evidence.ID, last.At)
	}
	return true, record.RepeatErasure(ctx, &evidence, last.At)
}
