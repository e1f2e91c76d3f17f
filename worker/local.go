package worker

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"vidimus/admission"
	"vidimus/evidence"
	"vidimus/pdf"
	"vidimus/signing"
)

// Renderer is the part of [pdf.Renderer] that a worker uses.
type Renderer interface {
	Render(dst []byte, doc *evidence.Document, issue pdf.Issue) (pdf.Output, error)
}

// Sealer is the part of [signing.Sealer] that a worker uses.
type Sealer interface {
	SealEvidence(ctx context.Context, pdf []byte, at time.Time, provenance *signing.Provenance) (signing.Sealed, error)
	Status() signing.Status
}

// bufferSize holds a usual PDF with its signature and validation data.
const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// JobsPerCore keeps a core drawing while other jobs travel, or wait for a timestamp or their commit.
// With a timestamp server that takes 100 ms, a core can seal 640 documents a second.
const JobsPerCore = 64

// Local runs each job on its caller's goroutine. A job holds a core while it is drawn, but not while it is sealed,
// which may be a long wait for a timestamp server or an HSM. Clients take turns at the cores.
type Local struct {
	renderer  Renderer
	sealer    Sealer
	cores     *admission.Scheduler
	capacity  int
	sealBytes atomic.Int64 // the least that a seal has added to a file
}

// NewLocal returns a runner that draws on so many cores.
func NewLocal(renderer Renderer, sealer Sealer, cores int) *Local {
	return &Local{renderer: renderer, sealer: sealer, cores: admission.NewScheduler(cores, 1), capacity: cores * JobsPerCore}
}

// Fleet implements [Runner].
func (l *Local) Fleet() Fleet {
	status := l.sealer.Status()
	fleet := Fleet{
		Seals:       []Seal{{status.Certificate, string(status.Level), status.Root, status.NotAfter}},
		TSAFailures: status.TSAFailures,
	}
	if status.Err == nil {
		fleet.Capacity = l.capacity
	}
	return fleet
}

// Run implements [Runner].
func (l *Local) Run(ctx context.Context, job Job) (result Result, err error) {
	err = l.Lend(ctx, job, func(lent Result) {
		result = lent
		if len(lent.PDF) <= bufferSize { // a larger file has outgrown the buffer already
			result.PDF = bytes.Clone(lent.PDF)
		}
	})
	return result, err
}

// Lend is Run for a caller that only writes the PDF out: it is not copied, and lasts until use returns.
func (l *Local) Lend(ctx context.Context, job Job, use func(Result)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = crash(cause)
		}
	}()
	status := l.sealer.Status()
	if status.Err != nil {
		return fmt.Errorf("cannot seal: %w", status.Err)
	}
	buffer := buffers.Get().(*[bufferSize]byte)
	result, err := l.makeWithinLimit(ctx, buffer[:0], job, status)
	if err != nil {
		return err
	}
	use(result)
	buffers.Put(buffer)
	return nil
}

// draft is what goes into drawing a job, and comes out of it, besides its Result.
type draft struct {
	sealBytes  int // left free for the seal
	output     pdf.Output
	provenance signing.Provenance
}

// makeWithinLimit draws and seals a job. A seal's size is known only afterwards, with its timestamps and revocation
// lists, so a file that passes its document's limit by it is made again with that much room.
func (l *Local) makeWithinLimit(ctx context.Context, dst []byte, job Job, status signing.Status) (Result, error) {
	const variation = 512 // between two seals of one file
	for d := (draft{sealBytes: int(l.sealBytes.Load())}); ; {
		result, err := l.render(ctx, dst, job, status, &d)
		if err != nil {
			return Result{}, err
		}
		if job.Preview {
			result.SHA256, result.Root = sha256.Sum256(result.PDF), status.Root
			return result, nil
		}
		if result, err = l.seal(ctx, result, status, &d.provenance); err != nil {
			return Result{}, err
		}
		added := len(result.PDF) - len(d.output.PDF)
		if least := l.sealBytes.Load(); least == 0 || int64(added) < least {
			l.sealBytes.Store(int64(added))
		}
		if err = d.output.CheckSize(len(result.PDF)); err == nil {
			return result, nil
		} else if added <= d.sealBytes {
			return Result{}, fmt.Errorf("%w: %w", ErrUnfit, err)
		}
		d.sealBytes = added + variation
	}
}

func (l *Local) seal(ctx context.Context, result Result, status signing.Status, provenance *signing.Provenance) (Result, error) {
	start := time.Now()
	sealed, err := l.sealer.SealEvidence(ctx, result.PDF, result.SignedAt, provenance)
	if err != nil {
		return Result{}, fmt.Errorf("sealing: %w", err)
	}
	if sealed.Level != status.Level {
		return Result{}, fmt.Errorf("the page says %s, but the seal is %s", status.Level, sealed.Level)
	}
	if sealed.Certificate != status.Certificate {
		return Result{}, errors.New("the signing certificate was replaced after the page had named it")
	}
	result.SignTime = time.Since(start)

	result.PDF, result.SHA256 = sealed.PDF, sealed.SHA256
	result.Level, result.Certificate, result.Root = string(sealed.Level), sealed.Certificate, sealed.Root
	return result, nil
}

// render draws a job, and fills in what its seal will state.
func (l *Local) render(ctx context.Context, dst []byte, job Job, status signing.Status, d *draft) (Result, error) {
	core, err := l.cores.Acquire(ctx, job.Client, job.Cost)
	defer core.Release()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Result{}, err
	}
	defer admission.AddThreadIfLong(job.Cost)()
	start := time.Now()
	doc := job.Document
	if job.Statement != nil {
		doc = pdf.StatementDocument(job.Statement)
	} else if doc == nil {
		request, err := evidence.Read(job.Source) // the front has checked its images
		if err != nil {
			// The parser's message may quote the document. The error is transient, since a newer worker may get the next attempt.
			return Result{}, errors.New("the document is not valid for this version of Vidimus: upgrade this worker")
		}
		doc = request.Documents[0]
	}
	at := start.UTC().Truncate(time.Second) // dates in a PDF have no fractions
	output, err := l.renderer.Render(dst, doc, pdf.Issue{
		ID: job.ID, SealedAt: at, Client: job.Client, Offline: job.Offline, Preview: job.Preview, Statement: job.Statement != nil,
		Level: string(status.Level), Sealer: status.Subject, Brand: job.Brand, VerifyURL: job.VerifyURL, SealBytes: d.sealBytes,
	})
	if err != nil {
		return Result{}, fmt.Errorf("%w: %w", ErrUnfit, err)
	}
	d.output, d.provenance = output, signing.Provenance{
		EvidenceID: job.ID, SubmittedBy: job.Client, Title: doc.Title, Reference: doc.Reference,
		PrefixName: output.PrefixName, PrefixSize: output.PrefixSize, PrefixHash: output.PrefixHash,
	}
	if job.Statement != nil {
		d.provenance = signing.Provenance{Statement: job.Statement}
	}
	for _, pages := range output.Submitted {
		d.provenance.SubmittedPages = append(d.provenance.SubmittedPages, signing.PageRange(pages))
	}
	return Result{
		PDF: output.PDF, Pages: output.Pages, Warnings: output.Warnings, SignedAt: at, RenderTime: time.Since(start),
		Sealer: status.Subject, SubmittedPages: d.provenance.PagesText(),
	}, nil
}

// crash describes a panic. Only the runtime's own messages are sure not to quote the document.
func crash(cause any) error {
	if err, ok := cause.(error); ok {
		if fault, ok := errors.AsType[runtime.Error](err); ok {
			return fmt.Errorf("%w: %w\n%s", ErrCrashed, fault, debug.Stack())
		}
	}
	return fmt.Errorf("%w: panic with a %T\n%s", ErrCrashed, cause, debug.Stack())
}
