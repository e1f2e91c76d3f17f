package worker

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/pdf"
	"vidimus/signing"
)

// reloaded is a sealer whose certificate is replaced just after each call for its status.
type reloaded struct{ *signing.Sealer }

func (r reloaded) Status() signing.Status {
	status := r.Sealer.Status()
	status.Certificate = "the one before"
	return status
}

func TestThePageNamesTheCertificateThatSealsIt(t *testing.T) {
	renderer, err := pdf.NewRenderer()
	require.NoError(t, err)
	sealer, err := signing.Open(t.Context(), signing.Config{DataDir: t.TempDir(), MayCreate: true})
	require.NoError(t, err)
	job := Job{ID: "id", Client: "acme", Source: testenv.Sample(t, "minimal")}

	result, err := NewLocal(renderer, sealer, 1).Run(t.Context(), job)
	require.NoError(t, err)
	extract := exec.Command(testenv.Program(t, "pdftotext"), "-raw", "-", "-")
	extract.Stdin = bytes.NewReader(result.PDF)
	text, err := extract.Output()
	require.NoError(t, err)
	assert.Contains(t, string(text), "Sealed by Vidimus seal")

	_, err = NewLocal(renderer, reloaded{sealer}, 1).Run(t.Context(), job)
	requireTransient(t, err)
}
