package signing_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/signing"
	"vidimus/signing/signingtest"
)

// run runs a program in the world's folder, and returns the file that its last argument names.
func (w *world) run(program, arguments string) []byte {
	words := strings.Fields(arguments)
	command := exec.Command(testenv.Program(w.t, program), words...)
	command.Dir = w.dir
	output, err := command.CombinedOutput()
	require.NoError(w.t, err, "%s", output)
	content, err := os.ReadFile(filepath.Join(w.dir, words[len(words)-1]))
	require.NoError(w.t, err)
	return content
}

func TestFilesSignedByPyHanko(t *testing.T) {
	w := newWorld(t)
	w.signer = w.NewSigner(signingtest.RSAKey())
	tsa := w.tsa(signingtest.TSAOptions{}).URL
	w.save("ours.pdf", seal(t, w.open(signing.LevelLTA, tsa), render(t, "minimal", signing.LevelLTA)))
	w.save("issuing.pem", signingtest.PEM(w.Issuing.Chain[0]))
	w.save("plain.pdf", plainPDF())
	w.run("qpdf", "--object-streams=generate plain.pdf packed.pdf")
	const trust = " --trust ca.pem --trust-replace --other-certs issuing.pem "
	sign := func(flags, file string) []byte {
		return w.run("pyhanko", "sign addsig --field Other "+flags+" pemder --no-pass --key key.pem --cert leaf.pem --chain issuing.pem "+file+" signed.pdf")
	}
	w.save("leaf.pem", signingtest.PEM(w.signer.Chain[0]))

	w.requireValid(sign("--prefer-pss", "plain.pdf"), "")

	archived := sign("--use-pades-lta --with-validation-info --timestamp-url "+tsa+trust, "packed.pdf")
	w.requireValid(archived, signing.LevelLTA)
	require.False(t, newWorld(t).verify(archived, time.Now()).Trusted)
	require.False(t, w.verify(replaced(t, archived, "%PDF-1.7", "%PDF-1.6"), time.Now()).Intact)

	// Each extends what the other sealed.
	extended := extend(t, tsa, archived).PDF
	w.requireValid(extended, signing.LevelLTA)
	require.NoError(t, testenv.CheckWithPyHanko(t, filepath.Join(w.dir, "ca.pem"), w.save("extended.pdf", extended), "--ltv-profile", "pades-lta"))
	w.requireValid(w.run("pyhanko", "sign ltaupdate --timestamp-url "+tsa+trust+"ours.pdf"), signing.LevelLTA)

	report := w.verify(sign("--use-pades", "ours.pdf"), time.Now())
	require.True(t, report.Intact && report.Trusted && !report.Whole, report.Words("countersigned"))
	require.EqualValues(t, "countersigned", report.Problems[0].Code)
}
