package stages

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/rig"
	"vidimus/evidence"
	"vidimus/pdf"
	"vidimus/signing"
	"vidimus/worker"
)

// Whole is the sum of parse, layout, finish and sign.
const Whole = "all four"

// Pipeline takes a worker's steps, one at a time.
type Pipeline struct {
	*signing.Sealer
	renderer *pdf.Renderer
	last     worker.Result
	sizes    []float64 // in KB, of the last measurement's files
}

// OpenPipeline returns one that has to be closed.
func OpenPipeline(ctx context.Context, identity signing.Config) (*Pipeline, error) {
	renderer, err := pdf.NewRenderer()
	if err != nil {
		return nil, err
	}
	sealer, err := signing.Open(ctx, identity)
	return &Pipeline{Sealer: sealer, renderer: renderer, last: worker.Result{PDF: make([]byte, 256<<10)}}, err
}

// Measure returns the cost of each step, on variations of the document.
func (p *Pipeline) Measure(ctx context.Context, document *documents.Varier, period time.Duration) (map[string]measure.Cost, error) {
	p.sizes = nil
	costs, err := measure.Stages(period, func(lap measure.Lap) error {
		return p.run(ctx, document.Variation(rig.Fresh()), lap)
	})
	if err != nil {
		return nil, err
	}
	var whole measure.Cost
	for _, cost := range costs {
		whole = whole.Plus(cost)
	}
	costs[Whole] = whole
	return costs, nil
}

func (p *Pipeline) run(ctx context.Context, source []byte, lap measure.Lap) error {
	issue := pdf.Issue{ID: strings.ToLower(rand.Text()), SealedAt: time.Now().UTC().Truncate(time.Second), Client: "shop", Level: string(p.Status().Level)}
	lap("")
	doc, err := evidence.Parse(source)
	if err != nil {
		return err
	}
	lap("parse")
	draft, err := p.renderer.Layout(p.last.PDF[:0], doc, issue)
	if err != nil {
		return err
	}
	lap("layout")
	output, err := draft.Finish()
	if err != nil {
		return err
	}
	lap("finish")
	sealed, err := p.Seal(ctx, output.PDF, issue.SealedAt)
	if err != nil {
		return err
	}
	p.last = worker.Result{
		PDF: sealed.PDF, SHA256: sealed.SHA256, Pages: output.Pages, SignedAt: issue.SealedAt,
		Level: issue.Level, Certificate: sealed.Certificate, Root: sealed.Root,
	}
	lap("sign")
	p.sizes = append(p.sizes, float64(len(sealed.PDF))/1000)
	return ctx.Err()
}

// FileKB returns a percentile of the sizes of the last measurement's files.
func (p *Pipeline) FileKB(percent int) float64 { return measure.Percentile(p.sizes, percent) }
