package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"vidimus/evidence"
	"vidimus/internal/durable"
	"vidimus/pdf"
	"vidimus/signing"
	"vidimus/worker"
)

type renderCommand struct {
	Documents []string `arg:"" name:"DOC.json" help:"Documents, or folders of them; - reads one from standard input."`
	renderFlags
}

// renderFlags are what render and seal share.
type renderFlags struct {
	Output string   `short:"o" required:"" placeholder:"PATH" help:"The PDF to write (- for standard output), or the folder for several."`
	Part   []string `sep:"none" placeholder:"NAME=FILE" help:"A file that the document names as a part. May be repeated."`
	Force  bool     `help:"Replace PDFs that would otherwise be kept."`
	brandFlags
	workerFlags
}

func (renderCommand) Help() string {
	return `Makes the same PDF as the service, marked as issued offline. The first use makes a signing identity in --data.

In a folder, each PDF is named after its document. A document that is refused does not stop the others. The same command resumes a run that was interrupted.

Examples:

	vidimus render order.json -o order.pdf
	vidimus render facts.json --part contract=lease.pdf -o sealed.pdf
	vidimus render orders/*.json -o evidence/
	vidimus render order.json -o order.pdf --display-name "Example Ltd" --logo logo.png
	vidimus render order.json -o order.pdf --key seal.p12 --key-password-file password --tsa https://tsa.example.com`
}

func (c renderCommand) Run(ctx context.Context) error {
	parts, partFiles, err := readParts(c.Part)
	if err != nil {
		return err
	}
	plan := renderPlan{extension: ".json", shared: partFiles, output: c.Output, force: c.Force}
	if err := plan.build(c.Documents); err != nil {
		return err
	}
	return c.run(ctx, plan, func(task renderTask) (*evidence.Document, error) {
		source, err := task.files[0].read()
		if err != nil {
			return nil, err
		}
		return evidence.Parse(source, parts...)
	})
}

// run makes the PDFs of a plan, each from the document that load returns.
func (c renderFlags) run(ctx context.Context, plan renderPlan, load func(renderTask) (*evidence.Document, error)) error {
	brand, err := c.brand()
	if err != nil {
		return err
	}
	runner, sealer, err := c.openWorkers(ctx, true)
	if err != nil {
		return err
	}
	r := rendering{
		load: load, runner: runner, sealer: sealer, brand: brand,
		bytes: semaphore.NewWeighted(2 * evidence.MaxRequestBytes), loading: semaphore.NewWeighted(int64(c.cores())),
	}
	if plan.toFolder {
		if r.folder, err = durable.OpenFolder(c.Output); err != nil {
			return err
		}
	}
	r.report = newRenderReport(len(plan.tasks))
	// There are more tasks in flight than cores, since each also waits for the disk, and perhaps for a timestamp.
	r.renderAll(ctx, plan.tasks, 4*c.cores()+32*min(len(c.TSA), 1))
	if plan.toFolder {
		err = r.folder.Close()
	}
	return errors.Join(err, r.report.finish(c.Output), context.Cause(ctx))
}

// rendering is what the tasks of one command share.
type rendering struct {
	load    func(renderTask) (*evidence.Document, error)
	runner  *worker.Local
	sealer  *signing.Sealer
	brand   pdf.Brand
	bytes   *semaphore.Weighted // of the documents in flight
	loading *semaphore.Weighted // one document to a core, since a small one may decode to hundreds of megabytes
	folder  *durable.Folder     // nil when -o names a file
	report  *renderReport
}

// renderAll keeps its goroutines from task to task, since a new one would have to grow its stack again.
func (r rendering) renderAll(ctx context.Context, tasks []renderTask, inFlight int) {
	var taken atomic.Int64
	var group sync.WaitGroup
	for range min(inFlight, len(tasks)) {
		group.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(tasks)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				if err := r.render(ctx, tasks[i]); err != nil {
					r.report.add(tasks[i], nil, err)
				}
			}
		})
	}
	group.Wait()
}

// render either fails, or sees to it that the task is reported once its PDF is in place.
func (r rendering) render(ctx context.Context, task renderTask) error {
	if task.err != nil {
		return task.err
	}
	size := min(task.size, evidence.MaxRequestBytes)
	if err := r.bytes.Acquire(ctx, size); err != nil {
		return err
	}
	defer r.bytes.Release(size)

	if err := r.loading.Acquire(ctx, 1); err != nil {
		return err
	}
	doc, err := r.load(task)
	r.loading.Release(1)
	if err != nil {
		return err
	}
	if task.keep {
		if err := checkRendered(task.output, doc, r.sealer.Status()); err != nil {
			return fmt.Errorf("%s exists already, but %w; --force replaces it", task.output, err)
		}
		r.report.add(task, nil, nil)
		return nil
	}
	id := "offline-" + strings.ToLower(rand.Text())
	job := worker.Job{ID: id, Brand: r.brand, Offline: true, Document: doc}
	return r.runner.Lend(ctx, job, func(result worker.Result) {
		r.write(task, result.PDF, append(result.Warnings, r.unheeded(doc)...))
	})
}

// unheeded warns of the members that only a service can act on.
func (r rendering) unheeded(doc *evidence.Document) (warnings []string) {
	if doc.Brand != "" && r.brand.Name+r.brand.Color == "" && r.brand.Logo == nil {
		warnings = append(warnings, "Its brand is not drawn, since only the service has brands: give --display-name, --logo and --color.")
	}
	if record := &doc.Record; record.Tags != nil || !record.KeepUntil.IsZero() || !record.EraseAfter.IsZero() {
		warnings = append(warnings, "Its record has no effect, since nothing is stored offline.")
	}
	return warnings
}

func (r rendering) write(task renderTask, content []byte, warnings []string) {
	written := func(err error) {
		if err != nil {
			if cause, ok := errors.AsType[*fs.PathError](err); ok {
				err = cause.Err // its path may be a temporary one
			}
			err = fmt.Errorf("writing %s: %w", task.output, err)
		}
		r.report.add(task, warnings, err)
	}
	switch {
	case task.output == standardStream, isStandardOutput(task.existing):
		_, err := os.Stdout.Write(content)
		written(err)
	case task.existing != nil && !task.existing.Mode().IsRegular(): // a device or a pipe
		written(os.WriteFile(task.output, content, task.mode))
	case r.folder != nil && task.target == "":
		r.folder.WriteFile(filepath.Base(task.output), content, task.mode, written)
	default:
		err := os.MkdirAll(filepath.Dir(task.output), 0o777)
		if err == nil {
			err = durable.WriteFile(cmp.Or(task.target, task.output), content, task.mode)
		}
		written(err)
	}
}

// isStandardOutput recognises the file behind /dev/stdout. Whoever holds it open would not see a replacement.
func isStandardOutput(file fs.FileInfo) bool {
	if file == nil {
		return false
	}
	stdout, err := os.Stdout.Stat()
	return err == nil && os.SameFile(file, stdout)
}
