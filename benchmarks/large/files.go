package large

import (
	"context"
	"fmt"

	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
)

func manyFiles(ctx context.Context, r *rig.Rig) error {
	const count = 1000
	rendered, err := r.RenderFiles(ctx, nil, count)
	if err != nil {
		return err
	}
	verified, err := r.Vidimus(ctx, nil, append([]string{"verify", "--trust", rendered.CA}, rendered.PDFs...)...)
	if err != nil {
		return err
	}
	table := &report.Table{
		Name: "files", Labels: []string{"Command"}, Figures: []string{"Wall ms", "CPU ms"},
		Title: fmt.Sprintf("One command on %s files like %s, on every core.", report.Format(count), r.Usual.Name),
	}
	table.Add([]string{"`render`"}, measure.Ms(rendered.Wall), measure.Ms(rendered.CPU))
	table.Add([]string{"`verify`"}, measure.Ms(verified.Wall), measure.Ms(verified.CPU))
	r.Results.Add(table)
	return nil
}
