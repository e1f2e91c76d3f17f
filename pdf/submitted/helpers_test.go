package submitted_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/pdf/submitted"
	"vidimus/signing"
	"vidimus/signing/verify"
	"vidimus/worker"
)

const testID, testClient = "01k9x4m7q2w8e5r3t6y0v1b2n4", "example-sign"

var sharedRenderer = sync.OnceValues(func() (*pdf.Renderer, error) { return pdf.NewRenderer() })

// service draws and seals as a worker does.
type service struct {
	t        testing.TB
	dir      string
	caFile   string
	sealer   *signing.Sealer
	runner   *worker.Local
	verifier *verify.Verifier
	saved    int
}

func newService(t testing.TB) *service {
	dir := t.TempDir()
	return serviceWith(t, dir, signing.Config{DataDir: dir, MayCreate: true})
}

func serviceWith(t testing.TB, dir string, config signing.Config) *service {
	renderer, err := sharedRenderer()
	require.NoError(t, err)
	sealer, err := signing.Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(sealer.Close)
	root, err := x509.ParseCertificate(sealer.Status().Root)
	require.NoError(t, err)
	return &service{
		t: t, dir: dir, caFile: filepath.Join(dir, "ca.pem"), sealer: sealer,
		runner: worker.NewLocal(renderer, sealer, 1), verifier: verify.New([]*x509.Certificate{root}, nil),
	}
}

func shown(show evidence.Show, name string, content []byte) evidence.File {
	return evidence.File{
		Name: name, MediaType: "application/pdf", SHA256: sha256.Sum256(content), Size: int64(len(content)),
		Embedded: true, Content: content, Show: show,
	}
}

func before(content []byte) evidence.File { return shown(evidence.ShowBefore, "lease.pdf", content) }
func after(content []byte) evidence.File  { return shown(evidence.ShowAfter, "receipt.pdf", content) }

func documentWith(t testing.TB, files ...evidence.File) *evidence.Document {
	doc, err := evidence.Parse([]byte(`{"title": "Lease signed", "reference": "L-4711"}`))
	require.NoError(t, err)
	doc.Files = files
	return doc
}

// result is a sealed file that verify has found valid.
type result struct {
	worker.Result
	path   string
	report verify.Report
}

func (s *service) seal(files ...evidence.File) result {
	s.t.Helper()
	return s.sealDocument(documentWith(s.t, files...))
}

func (s *service) sealDocument(doc *evidence.Document) result {
	s.t.Helper()
	for _, file := range doc.Files {
		_, err := submitted.Inspect(file.Content)
		require.NoError(s.t, err, file.Name)
	}
	sealed, err := s.runner.Run(s.t.Context(), worker.Job{ID: testID, Client: testClient, Document: doc})
	require.NoError(s.t, err)
	report := s.verifier.Verify(sealed.PDF, time.Now())
	require.True(s.t, report.Valid, report.Words("the result"))
	return result{sealed, s.save(sealed.PDF), report}
}

func (s *service) save(content []byte) string {
	s.saved++
	path := filepath.Join(s.dir, strconv.Itoa(s.saved)+".pdf")
	require.NoError(s.t, os.WriteFile(path, content, 0o600))
	return path
}

func (r result) warnings() string { return strings.Join(r.Warnings, "\n") }

// run returns what an outside program prints, if it succeeds.
func run(t testing.TB, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.Command(testenv.Program(t, program), args...)
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, "%s %s: %s", program, args, &complaints)
	return string(output)
}

const resolution = 50 // dots an inch

// pixels renders the first pages of a file.
func pixels(t testing.TB, path string, pages int, flags ...string) string {
	t.Helper()
	return run(t, "pdftoppm", append(flags, "-r", strconv.Itoa(resolution), "-l", strconv.Itoa(pages), path)...)
}

func pageText(t testing.TB, path string, page int) string {
	t.Helper()
	number := strconv.Itoa(page)
	return strings.Join(strings.Fields(run(t, "pdftotext", "-layout", "-f", number, "-l", number, path, "-")), " ")
}

// objects returns every object that a file uses, as qpdf spells them, once qpdf has found no fault with it.
func objects(t testing.TB, path string) string {
	t.Helper()
	run(t, "qpdf", "--check", path)
	return strings.Join(strings.Fields(run(t, "qpdf", "--qdf", "--object-streams=disable", "--no-original-object-ids", path, "-")), " ")
}

// draft is a PDF to be made up. Its objects are numbered from 1: the catalog, the page tree, a font, a page, its
// content, and then the others.
type draft struct {
	catalog, tree, page string // further entries
	content             string
	others              []string
}

const leaseText = "BT /F 18 Tf 72 700 Td (The tenant pays monthly) Tj ET 0 0 1 rg 72 500 200 100 re f"

func (d draft) objects() []string {
	if d.content == "" {
		d.content = leaseText
	}
	return append([]string{
		"<</Type/Catalog/Pages 2 0 R" + d.catalog + ">>",
		"<</Type/Pages/Count 1/Kids[4 0 R]/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>" + d.tree + ">>",
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
		"<</Type/Page/Parent 2 0 R/Contents 5 0 R" + d.page + ">>",
		stream("", d.content),
	}, d.others...)
}

func (d draft) pdf() []byte { return assemble(d.objects()...) }

func stream(entries, data string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(data), data)
}

func assemble(objects ...string) []byte {
	file, table := []byte("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"), []byte("0000000000 65535 f \n")
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R/ID[<01><01>]>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, table, len(file))
}

func replaced(t testing.TB, content []byte, old, replacement string) []byte {
	t.Helper()
	require.Contains(t, string(content), old)
	return bytes.Replace(content, []byte(old), []byte(replacement), 1)
}
