// Package large times large inputs through each interface that users call.
package large

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"vidimus/api/wire"
	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
	"vidimus/client"
	"vidimus/signing/signingtest"
)

const repeats = 3

// input is a document, with the signing flags for it.
type input struct {
	name   string
	source []byte
	flags  []string
}

// Run measures large documents, and then many files.
func Run(ctx context.Context, r *rig.Rig) error {
	dir, dirErr := r.Folder()
	photo, err := documents.Photo(4000, 3000)
	if err := errors.Join(dirErr, err); err != nil {
		return err
	}
	authority := signingtest.NewAuthority()
	defer authority.Close()
	tsa := authority.NewTSA(signingtest.TSAOptions{})
	defer tsa.Close()
	identity := authority.NewSigner(nil).Write(dir)

	table := &report.Table{
		Name: "large", Labels: []string{"Input"},
		Title:   fmt.Sprintf("From the document to the PDF in hand: the median wall time of %d.", repeats),
		Figures: []string{"JSON KB", "PDF KB", "`render` ms", "HTTP ms", "Go client ms", "Service CPU ms", "Service peak MB"},
	}
	for _, in := range []input{
		{"signing-audit", r.Usual.Variation(0), nil},
		{"signing-audit at B-LTA", r.Usual.Variation(0), []string{"--key", identity.Key, "--cert", identity.Cert, "--tsa", tsa.URL, "--level", "B-LTA"}},
		{"12-megapixel photo", photo, nil},
		{"20 MB attachment", documents.Attachment(20_000_000), nil},
		{"5,000 events", documents.Events(5_000), nil},
		{"50,000 events", documents.Events(50_000), nil},
		{"20,000 Chinese characters", documents.Chinese(20_000), nil},
	} {
		figures, err := in.measure(ctx, r)
		if err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
		table.Add([]string{in.name}, figures...)
	}
	r.Results.Add(table)
	return manyFiles(ctx, r)
}

func (in input) measure(ctx context.Context, r *rig.Rig) ([]float64, error) {
	document, err := documents.New(in.name, in.source, r.Seed)
	if err != nil {
		return nil, err
	}
	site, err := r.Start(ctx, rig.Setup{Flags: in.flags})
	if err != nil {
		return nil, err
	}
	defer site.Close()
	caller, err := site.AddCaller(ctx, rig.Unlimited)
	if err != nil {
		return nil, err
	}
	goClient, err := client.New(client.Config{URL: site.URL, ClientID: caller.ID, ClientSecret: caller.Secret, MaxAttempts: 1})
	if err != nil {
		return nil, err
	}

	var pdf []byte
	path := filepath.Join(site.Data, "document.json")
	byCommand := func([]byte) error {
		_, err := r.Vidimus(ctx, nil, append([]string{"render", path, "-o", path + ".pdf", "--data", site.Data}, in.flags...)...)
		return err
	}
	byClient := func(source []byte) error {
		answer, err := goClient.Issue(ctx, client.JSON(source))
		if err == nil {
			pdf, err = goClient.PDF(ctx, answer.Results[0].ID)
		}
		return err
	}
	first := document.Variation(0)
	if err := errors.Join(os.WriteFile(path, first, 0o600), byClient(first)); err != nil { // the service loads its fonts once
		return nil, err
	}
	commandMs, commandErr := medianMs(document, byCommand)
	before, beforeErr := site.Front.CPU()
	httpMs, httpErr := medianMs(document, func(source []byte) error { return byHTTP(ctx, caller, source) })
	clientMs, clientErr := medianMs(document, byClient)
	after, afterErr := site.Front.CPU()
	_, peakMB, err := site.Front.MemoryMB()
	return []float64{
		float64(len(in.source)) / 1000, float64(len(pdf)) / 1000, commandMs, httpMs, clientMs, measure.Ms(after-before) / (2 * repeats), peakMB,
	}, errors.Join(commandErr, beforeErr, httpErr, clientErr, afterErr, err)
}

func byHTTP(ctx context.Context, caller *rig.Caller, source []byte) error {
	header := caller.Header(rand.Text())
	header.Set("Accept", "application/pdf")
	status, err := caller.Post(ctx, wire.PathEvidence, header, source)
	if err == nil && status != http.StatusCreated {
		err = fmt.Errorf("answered with %d", status)
	}
	return err
}

func medianMs(document *documents.Varier, get func(source []byte) error) (float64, error) {
	times := make([]time.Duration, repeats)
	for i := range times {
		source := document.Variation(rig.Fresh())
		start := time.Now()
		if err := get(source); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	return measure.Ms(measure.Percentile(times, 50)), nil
}
