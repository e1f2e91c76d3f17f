package peers

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"vidimus/api/wire"
	"vidimus/benchmarks/load"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/report"
	"vidimus/benchmarks/rig"
	"vidimus/evidence"
	"vidimus/pdf"
	"vidimus/pdf/submitted"
	"vidimus/signing"
	"vidimus/worker"
)

// certificate is what an e-signature product says of a contract. Without a reference it is never cached.
const certificate = `{"title": "Lease signed", "files": [{"name": "lease.pdf", "part": "contract", "show": "before"}],
	"parties": [{"name": "Example Estates", "role": "Landlord"}, {"name": "Example Bakery", "role": "Tenant"}],
	"events": [{"at": "2027-01-04T09:12:05Z", "actor": "Example Estates", "action": "Signed"},
		{"at": "2027-01-04T09:29:41Z", "actor": "Example Bakery", "action": "Signed"}]}`

// submission is a user's own PDF, and what it costs to seal.
type submission struct {
	name    string
	write   func(fontDir string) ([]byte, error)
	atOnce  int // calls that keep a site busy
	content []byte

	pdfBox               result // zero if it did not run
	signature, job, call result
}

// submissions are a small and a large one.
type submissions struct{ small, large submission }

func newSubmissions() *submissions {
	return &submissions{
		small: submission{name: "contract", write: contractPDF, atOnce: load.AtOnce},
		large: submission{name: "scans", write: scannedPDF, atOnce: 4},
	}
}

// measure has PDFBox sign each file, if it is to run, and then Vidimus.
func (s *submissions) measure(ctx context.Context, r *rig.Rig, cores rig.Cores, dir string, withPDFBox, hurry bool) (*report.Table, error) {
	core, others := cores.Split(1)
	table := &report.Table{
		Name: "submitted", Title: "A user's own PDF, sealed on one core.",
		Labels: []string{"Input", "Stack"}, Figures: []string{"CPU ms", "Wall ms", "File KB"},
	}
	for _, one := range []*submission{&s.small, &s.large} {
		path := filepath.Join(dir, one.name+".pdf")
		var err error
		if one.content, err = one.write(dir); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, one.content, 0o600); err != nil {
			return nil, err
		}
		input := fmt.Sprintf("%s, %s KB", one.name, report.Format(float64(len(one.content))/1000))
		add := func(stack string, cost result) {
			table.Add([]string{input, stack}, cost.CPUMs, cost.WallMs, cost.Bytes/1000)
		}
		if withPDFBox {
			fmt.Fprintln(os.Stderr, "Running PDFBox on the", one.name)
			if one.pdfBox, err = (peer{folder: pdfBox}).run(ctx, r, core, dir, path, hurry); err != nil {
				return nil, err
			}
			add("PDFBox + BouncyCastle, signing only", one.pdfBox)
		}
		if err := errors.Join(
			core.Confine(ctx, func() error { return one.measureInMemory(ctx, r) }),
			others.Confine(ctx, func() error { return one.measureCall(ctx, r, core) }),
		); err != nil {
			return nil, err
		}
		add("Vidimus, signing only", one.signature)
		add("Vidimus, with its evidence page", one.job)
		add(fmt.Sprintf("Vidimus, whole multipart call, %d at once", one.atOnce), one.call)
	}
	return table, nil
}

// openWorker returns what `vidimus seal` works with. The sealer has to be closed.
func openWorker(ctx context.Context, r *rig.Rig) (*worker.Local, *signing.Sealer, error) {
	dir, dirErr := r.Folder()
	renderer, err := pdf.NewRenderer()
	if err := errors.Join(dirErr, err); err != nil {
		return nil, nil, err
	}
	sealer, err := signing.Open(ctx, signing.Config{DataDir: dir, MayCreate: true})
	return worker.NewLocal(renderer, sealer, 1), sealer, err
}

// sealedSize checks, draws and seals a document.
func sealedSize(ctx context.Context, runner *worker.Local, document []byte, parts ...evidence.Part) (size int, err error) {
	doc, err := evidence.Parse(document, parts...)
	if err != nil {
		return 0, err
	}
	job := worker.Job{ID: strings.ToLower(rand.Text()), Client: "shop", Document: doc}
	err = runner.Lend(ctx, job, func(sealed worker.Result) { size = len(sealed.PDF) })
	return size, err
}

func (s *submission) measureInMemory(ctx context.Context, r *rig.Rig) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	runner, sealer, err := openWorker(ctx, r)
	if err != nil {
		return err
	}
	defer sealer.Close()
	// Like PDFBox's driver, it writes the whole file into a buffer that it keeps.
	var sealed signing.Sealed
	var signatureErr error
	s.signature, signatureErr = timed(r, func() (int, error) {
		file, err := submitted.Bare(sealed.PDF[:0], s.content)
		if err == nil {
			sealed, err = sealer.Seal(ctx, file, time.Now())
		}
		return len(sealed.PDF), err
	})
	s.job, err = timed(r, func() (int, error) {
		return sealedSize(ctx, runner, []byte(certificate), evidence.Part{Name: "contract", Content: s.content})
	})
	return errors.Join(signatureErr, err)
}

// timed returns the mean cost of making a file.
func timed(r *rig.Rig, makeFile func() (size int, err error)) (result, error) {
	const stage = "all"
	var size int
	costs, err := measure.Stages(measuredPeriods*r.Period/2, func(lap measure.Lap) (err error) {
		size, err = makeFile()
		lap(stage)
		return err
	})
	return result{costs[stage].CPUMs, costs[stage].WallMs, float64(size)}, err
}

func (s *submission) measureCall(ctx context.Context, r *rig.Rig, core rig.Cores) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	if err := errors.Join(form.WriteField(evidence.DocumentPart, certificate), form.WriteField("contract", string(s.content)), form.Close()); err != nil {
		return err
	}
	return r.WithCaller(ctx, rig.Setup{Cores: core}, func(site *rig.Site, caller *rig.Caller) error {
		issue := load.Scenario{Name: s.name, Status: http.StatusCreated, Call: func() (int, error) {
			header := caller.Header(rand.Text())
			header.Set("Content-Type", form.FormDataContentType())
			return caller.Post(ctx, wire.PathEvidence, header, body.Bytes())
		}}
		if _, err := issue.Saturate(ctx, site, s.atOnce, r.Period); err != nil { // the warm-up
			return err
		}
		run, err := issue.Saturate(ctx, site, s.atOnce, measuredPeriods*r.Period/2)
		if err == nil {
			s.call = result{run.CallCPUMs, 1000 / run.PerSecond(issue.Status), s.job.Bytes}
		}
		return err
	})
}

func (s *submissions) judge(table *report.Table) {
	table.AtLeast("Signing a user's PDF of 100 KB: times as fast as PDFBox", 4, s.small.pdfBox.CPUMs/s.small.signature.CPUMs)
	table.AtLeast("A user's PDF of 10 MB with its evidence page: times as fast as PDFBox's signing", 2, s.large.pdfBox.CPUMs/s.large.job.CPUMs)
}
