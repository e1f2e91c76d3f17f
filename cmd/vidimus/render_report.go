package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"vidimus/evidence"
)

// renderReport tells the user how the tasks went. Everything goes to standard error, since standard output may be
// the PDF. It is safe for concurrent use.
type renderReport struct {
	mu                         sync.Mutex
	bar                        progressBar
	total, done, written, kept int
	lastOutput                 string
}

func newRenderReport(total int) *renderReport {
	return &renderReport{bar: newProgressBar("Rendering"), total: total}
}

func (r *renderReport) add(task renderTask, warnings []string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	say := func(message string) {
		r.bar.clear()
		fmt.Fprintf(os.Stderr, "%s: %s\n", task.input, message)
	}
	invalid, isInvalid := errors.AsType[*evidence.InvalidError](err)
	switch {
	case isInvalid:
		for _, field := range invalid.Errors {
			say(field.String())
		}
	case errors.Is(err, context.Canceled): // said once, at the end
	case err != nil:
		say(err.Error())
	case task.keep:
		r.kept++
	default:
		for _, warning := range warnings {
			say("warning: " + warning)
		}
		r.written, r.lastOutput = r.written+1, task.output
	}
	r.done++
	r.bar.show(int64(r.done), int64(r.total))
}

// finish sums up, and returns an error unless every document has its PDF.
func (r *renderReport) finish(output string) error {
	r.bar.finish()
	switch {
	case r.written == 1 && r.lastOutput != standardStream:
		fmt.Fprintln(os.Stderr, "Wrote", r.lastOutput)
	case r.written > 1:
		fmt.Fprintf(os.Stderr, "Wrote %d PDFs to %s\n", r.written, output)
	}
	if r.kept > 0 {
		fmt.Fprintf(os.Stderr, "%d of %d were in %s already\n", r.kept, r.total, output)
	}
	switch r.written + r.kept {
	case r.total:
		return nil
	case 0:
		return errors.New("no PDF was written")
	}
	return fmt.Errorf("no PDF was written for %d of %d documents", r.total-r.written-r.kept, r.total)
}
