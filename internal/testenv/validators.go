package testenv

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/digitorus/pdfsign"
	"github.com/stretchr/testify/require"
)

// ValidatePDFs fails the test unless every file passes veraPDF as PDF/A-3a and PDF/UA-1, qpdf, pdfsig, and pyHanko and
// pdfsign with caFile as its only trusted roots. Give it all of a test's files at once: veraPDF takes seconds to start.
func ValidatePDFs(t testing.TB, caFile string, files ...string) {
	t.Helper()
	require.NoError(t, errors.Join(CheckConformance(t, files...), CheckSignatures(t, caFile, files...)))
}

// CheckConformance returns what veraPDF and qpdf hold against the files. Both pass a broken signature.
func CheckConformance(t testing.TB, files ...string) error {
	t.Helper()
	require.NotEmpty(t, files)
	verapdf, qpdf := Program(t, "verapdf"), Program(t, "qpdf")
	// Left to choose, veraPDF checks every standard that a file claims, in one run.
	output, err := runValidator(verapdf, append([]string{"--format", "text", "--verbose"}, files...)...)
	faults := []error{err}
	for _, file := range files {
		path, _ := filepath.Abs(file)
		for _, flavour := range []string{"3a", "ua1"} {
			if err == nil && !strings.Contains(output, "PASS "+path+" "+flavour+"\n") {
				faults = append(faults, fmt.Errorf("veraPDF did not pass %s as %s:\n%s", file, flavour, output))
			}
		}
		_, err := runValidator(qpdf, "--check", file)
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// CheckSignatures returns what pdfsig, pdfsign and pyHanko hold against the files' signatures.
func CheckSignatures(t testing.TB, caFile string, files ...string) error {
	t.Helper()
	faults := []error{CheckAllWithPyHanko(t, caFile, files, "--no-revocation-check")}
	for _, file := range files {
		faults = append(faults, CheckWithPdfsig(t, file), CheckWithPdfsign(t, caFile, file))
	}
	return errors.Join(faults...)
}

// CheckWithPdfsig returns an error unless poppler finds the first signature valid. It cannot check document timestamps.
func CheckWithPdfsig(t testing.TB, file string) error {
	t.Helper()
	// Its exit status says nothing of validity.
	output, _ := runValidator(Program(t, "pdfsig"), "-nocert", file)
	first, _, _ := strings.Cut(output, "Signature #2")
	if !strings.Contains(first, "Signature is Valid.") {
		return fmt.Errorf("pdfsig %s:\n%s", file, output)
	}
	return nil
}

// CheckWithPdfsign returns an error unless pdfsign's verifier finds every signature valid and trusted.
func CheckWithPdfsign(t testing.TB, caFile, file string) error {
	t.Helper()
	roots, errRoots := os.ReadFile(caFile)
	content, errContent := os.ReadFile(file)
	require.NoError(t, errors.Join(errRoots, errContent))
	pool := x509.NewCertPool()
	require.True(t, pool.AppendCertsFromPEM(roots))
	document, err := pdfsign.Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return fmt.Errorf("pdfsign %s: %w", file, err)
	}
	result := document.Verify().TrustedRoots(pool)
	for i, signature := range result.Signatures() {
		if !signature.Valid || !signature.TrustedChain {
			return fmt.Errorf("pdfsign %s: signature %d is refused (trusted: %t): %v", file, i+1, signature.TrustedChain, signature.Errors)
		}
	}
	if !result.Valid() {
		return errors.Join(fmt.Errorf("pdfsign %s: no valid signature", file), result.Err())
	}
	return nil
}

// CheckWithPyHanko returns an error unless `pyhanko sign validate`, with these flags, judges the file valid.
func CheckWithPyHanko(t testing.TB, caFile, file string, flags ...string) error {
	t.Helper()
	args := append([]string{"sign", "validate", "--pretty-print", "--trust", caFile, "--trust-replace"}, flags...)
	output, err := runValidator(Program(t, "pyhanko"), append(args, file)...)
	if err == nil && (!strings.Contains(output, "judged VALID") || strings.Contains(output, "judged INVALID")) {
		return fmt.Errorf("pyhanko %s:\n%s", file, output)
	}
	return err
}

func runValidator(program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return string(output), err
}
