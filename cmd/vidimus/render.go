package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"vidimus/evidence"
	"vidimus/pdf"
	"vidimus/worker"
)

type renderCommand struct {
	Documents []string `arg:"" name:"DOC.json" help:"Documents, or folders of them; - reads one from standard input."`
	Output    string   `short:"o" required:"" placeholder:"PATH" help:"The PDF to write (- for standard output), or the folder for several."`
	Force     bool     `help:"Replace PDFs that the folder holds already."`
	brandFlags
	workerFlags
}

func (renderCommand) Help() string {
	return `Makes the same PDF as the service, marked as issued offline. The first use makes a signing identity in --data.

In a folder, each PDF is named after its document. A document that is refused does not stop the others.

Examples:

	vidimus render order.json -o order.pdf
	vidimus render orders/*.json -o evidence/
	vidimus render order.json -o order.pdf --display-name "Example Ltd" --logo logo.png
	vidimus render order.json -o order.pdf --key seal.p12 --key-password-file password --tsa https://tsa.example.com`
}

func (c renderCommand) Run(ctx context.Context) error {
	tasks, err := planRendering(c.Documents, c.Output, c.Force)
	if err != nil {
		return err
	}
	brand, err := c.brand()
	if err != nil {
		return err
	}
	runner, _, err := c.openWorkers(ctx, true)
	if err != nil {
		return err
	}
	r := rendering{runner: runner, brand: brand, bytes: semaphore.NewWeighted(2 * evidence.MaxRequestBytes)}

	// There are more tasks in flight than cores, since each also waits for the disk, and perhaps for a timestamp.
	var group errgroup.Group
	group.SetLimit(4*c.cores() + 32*min(len(c.TSA), 1))
	report := newRenderReport(len(tasks))
	for _, task := range tasks {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			result, err := r.render(ctx, task)
			report.add(task, result, err)
			return nil
		})
	}
	return errors.Join(group.Wait(), report.finish(c.Output), context.Cause(ctx))
}

// rendering is what the tasks of one command share.
type rendering struct {
	runner worker.Runner
	brand  pdf.Brand
	bytes  *semaphore.Weighted // of the documents in flight
}

func (r rendering) render(ctx context.Context, task renderTask) (worker.Result, error) {
	if task.err != nil {
		return worker.Result{}, task.err
	}
	size := min(task.size, evidence.MaxRequestBytes)
	if err := r.bytes.Acquire(ctx, size); err != nil {
		return worker.Result{}, err
	}
	defer r.bytes.Release(size)

	source, err := task.read()
	if err != nil {
		return worker.Result{}, err
	}
	doc, err := evidence.Parse(source)
	if err != nil {
		return worker.Result{}, err
	}
	id := "offline-" + strings.ToLower(rand.Text())
	result, err := r.runner.Run(ctx, worker.Job{ID: id, Brand: r.brand, Offline: true, Source: source, Document: doc})
	if err != nil {
		return worker.Result{}, err
	}
	if err := task.write(result.PDF); err != nil {
		return worker.Result{}, fmt.Errorf("writing %s: %w", task.output, err)
	}
	return result, nil
}
