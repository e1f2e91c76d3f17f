package behaviour

import (
	"bytes"
	"crypto/x509"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/service"
	"vidimus/signing"
	"vidimus/signing/identity"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
	"vidimus/worker"
)

const (
	signedLease = `{"title": "Lease signed", "files": [{"name": "lease.pdf", "part": "contract", "show": "before"}]}`
	dispute     = `{"title": "Dispute", "output": {"stamp": true}, "files": [
		{"name": "terms.pdf", "part": "contract", "show": "after", "embed": false},
		{"name": "lease.pdf", "part": "contract", "show": "before"}]}`
)

func TestShownPDFs(t *testing.T) {
	everywhere(t, nil,
		aContractOpensItsCertificate,
		exhibitsFollowTheEvidence,
		aShownPDFIsDrawnFromTheStore,
		aPDFThatCannotBeShownIsRefusedBeforeAcceptance,
	)
}

// pageTexts returns what poppler reads on each page.
func pageTexts(t testing.TB, file []byte) []string {
	program := exec.Command(testenv.Program(t, "pdftotext"), "-", "-")
	program.Stdin = bytes.NewReader(file)
	text, err := program.Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\f"), "\f")
}

func aContractOpensItsCertificate(t testing.TB, w *world) {
	c, lease := w.client(t), testenv.Contract(t)
	result := c.postForm(wire.PathEvidence, "k", form{"document", signedLease, "contract", string(lease)}).created().Results[0]
	file := c.issue("k", inBase64(signedLease, "contract", string(lease)), asPDF...).is(201).body
	assert.True(t, bytes.HasPrefix(file, lease))
	assert.Contains(t, c.sealedFacts(result), sha256Member(string(lease)))

	pages := pageTexts(t, file)
	require.Len(t, pages, 3)
	assert.Equal(t, 3, result.Pages)
	assert.Equal(t, pageTexts(t, lease), pages[:2])
	assert.Contains(t, pages[2], "Lease signed")
	assert.Contains(t, pages[2], c.Name)
}

func exhibitsFollowTheEvidence(t testing.TB, w *world) {
	c := w.client(t)
	sent := form{"document", `{"documents": [` + dispute + `,` + signedLease + `]}`, "contract", string(testenv.Contract(t))}
	results := c.postForm(wire.PathBatch, "k", sent).created().Results
	assert.Equal(t, 3, results[1].Pages)

	pages := pageTexts(t, c.get(results[0].URL).is(200).body)
	require.Len(t, pages, 5)
	for _, stamped := range pages[:2] {
		assert.Contains(t, stamped, results[0].ID)
	}
	assert.Contains(t, pages[2], "Dispute")
	assert.Contains(t, pages[3], "terms.pdf")
	assert.Contains(t, pages[3], "The rent is EUR 1,450.00 a month")
}

func aShownPDFIsDrawnFromTheStore(t testing.TB, w *world) {
	c, lease := w.patientClient(t), testenv.Contract(t)
	sent := form{"document", signedLease, "contract", string(lease)}
	c.jobs().failing.Store(true)
	c.postForm(wire.PathEvidence, "k", sent).refused(500, "evidence_failed")
	c.jobs().failing.Store(false)
	result := c.settled(c.postForm(wire.PathEvidence, "k", sent, async...).accepted().Results[0].ID)
	assert.True(t, bytes.HasPrefix(c.get(result.URL).is(200).body, lease))
	assert.EqualValues(t, 1, c.usage().Charged)
}

func aPDFThatCannotBeShownIsRefusedBeforeAcceptance(t testing.TB, w *world) {
	c, lease := w.client(t), testenv.Contract(t)
	signed := c.issue("signed", plain, asPDF...).is(201).body
	locked, err := exec.Command(testenv.Program(t, "qpdf"), "--encrypt", "open", "own", "256", "--",
		filepath.Join(testenv.Root(t), "testdata", "contract", "lease.pdf"), "-").Output()
	require.NoError(t, err)
	for _, wrong := range []struct {
		content        []byte
		pointer, cause string
	}{
		{[]byte("<html>Please log in</html>"), "/files/0/part", "is not a PDF"},
		{lease[:len(lease)/2], "/files/0/part", "cut short"},
		{locked, "/files/0/part", "needs a password"},
		{signed, "/files/0/embed", "is signed"},
	} {
		c.spends(cost{standard: 1}, func() {
			fault := c.postForm(wire.PathEvidence, "k", form{"document", dispute, "contract", string(wrong.content)}).refused(422, "invalid_document").Errors[0]
			assert.Equal(t, wrong.pointer, fault.Pointer)
			assert.Contains(t, fault.Detail, wrong.cause)
		})
	}
	assert.Len(t, c.list("").Items, 1)
	c.postForm(wire.PathEvidence, "k", form{"document", signedLease, "contract", string(signed)}).created()
}

func TestShownPDFsAtEveryLevel(t *testing.T) {
	t.Parallel()
	authority := signingtest.NewAuthority()
	t.Cleanup(authority.Close)
	tsa := authority.NewTSA(signingtest.TSAOptions{})
	t.Cleanup(tsa.Close)
	config := authority.NewSigner(nil).Write(t.TempDir())
	renderer, err := pdf.NewRenderer()
	require.NoError(t, err)

	for _, config.Level = range []signing.Level{signing.LevelB, signing.LevelT, signing.LevelLT, signing.LevelLTA} {
		if config.Level != signing.LevelB {
			config.TSAs = []string{tsa.URL}
		}
		sealer, err := signing.Open(t.Context(), config)
		require.NoError(t, err)
		t.Cleanup(sealer.Close)
		t.Run(string(config.Level), func(t *testing.T) {
			everywhere(t, func(front *service.Config) { front.Runner = worker.NewLocal(renderer, sealer, 1) }, func(t testing.TB, w *world) {
				c, caFile := w.client(t), filepath.Join(t.TempDir(), "ca.pem")
				require.NoError(t, os.WriteFile(caFile, c.get("/ca.pem").is(200).body, 0o600))
				roots, err := identity.ReadCertificates(caFile)
				require.NoError(t, err)
				sealsShownPDFs(c, roots, sealer.Status().Level)
			})
		})
	}
}

// sealsShownPDFs has one file appended to, and one copied.
func sealsShownPDFs(c *caller, roots []*x509.Certificate, level signing.Level) {
	sent := form{"document", `{"documents": [` + signedLease + `,` + dispute + `]}`, "contract", string(testenv.Contract(c.t))}
	for _, result := range c.postForm(wire.PathBatch, "k", sent).created().Results {
		report := verify.New(roots, roots).Verify(c.get(result.URL).is(200).body, time.Now())
		assert.True(c.t, report.Valid, "%+v", report)
		assert.Equal(c.t, level, report.Level)
	}
}
