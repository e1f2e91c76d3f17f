package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"vidimus/signing/verify"
)

type sealCommand struct {
	PDFs     []string `arg:"" name:"FILE.pdf" help:"PDFs, or folders of them; - reads one from standard input."`
	Document string   `placeholder:"DOC.json" help:"The facts for the evidence pages. Without a title, it gets the PDF's name."`
	renderFlags
}

func (sealCommand) Help() string {
	return `Makes a sealed file that opens with your PDF's pages as they are, followed by evidence pages marked as issued offline. The first use makes a signing identity in --data.

With a folder as -o, each PDF gets a sealed file of its own name, and the same command resumes a run that was interrupted. With a file as -o, several PDFs are joined in the order given. No input is ever written over.

Examples:

	vidimus seal lease.pdf -o lease-sealed.pdf
	vidimus seal lease.pdf annex.pdf --document facts.json -o envelope.pdf
	vidimus seal invoices/ -o sealed/`
}

func (c sealCommand) Run(ctx context.Context) error {
	parts, shared, err := readParts(c.Part)
	if err != nil {
		return err
	}
	var facts inputFile
	if c.Document != "" {
		facts = statInput(c.Document)
		shared = append(shared, facts)
	}
	plan := renderPlan{extension: ".pdf", joins: true, shared: shared, output: c.Output, force: c.Force}
	if err := plan.build(c.PDFs); err != nil {
		return err
	}
	if !plan.toFolder && !c.Force {
		if err := checkReplaceable(plan.tasks[0]); err != nil {
			return usageError{err}
		}
	}
	template := sealTemplate{parts: parts}
	if c.Document != "" {
		err = template.read(facts)
	} else if len(parts) > 0 {
		return usageError{errors.New("--part needs a --document that names it")}
	}
	if err != nil {
		report := newRenderReport(1)
		report.add(renderTask{input: c.Document}, nil, err)
		return report.finish(c.Output)
	}
	return c.run(ctx, plan, template.fill)
}

// checkReplaceable keeps "seal -o *.pdf" and the like from replacing one of the user's originals.
func checkReplaceable(task renderTask) error {
	if task.existing == nil || !task.existing.Mode().IsRegular() || task.existing.Size() == 0 {
		return nil
	}
	content, err := readPDF(task.output)
	if err != nil {
		return err
	}
	if _, err := verify.New(nil, nil).Verify(content, time.Now()).Facts(); err != nil {
		return fmt.Errorf("writing %s would replace a PDF that Vidimus did not seal; --force allows it", task.output)
	}
	return nil
}
