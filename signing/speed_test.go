package signing_test

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"io"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/digitorus/pdf"
	"github.com/digitorus/pdfsign/sign"
	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/signingtest"
	"vidimus/signing/verify"
)

// benchmarkFiles calls run at the lowest and the highest level, with a usual file and with one of 30 MB.
// The files have spare capacity, as a worker's buffer does.
func benchmarkFiles(b *testing.B, run func(b *testing.B, w *world, sealer *signing.Sealer, file []byte)) {
	w := newWorld(b)
	large := make([]byte, 30<<20)
	rand.Read(large)
	for _, level := range []signing.Level{signing.LevelB, signing.LevelLTA} {
		sealer := w.open(level, w.tsa(signingtest.TSAOptions{}).URL)
		for size, file := range [][]byte{render(b, "signing-audit", level), signingtest.PlainPDF("(large)", large)} {
			b.Run(string(level)+"/"+[]string{"usual", "30MB"}[size], func(b *testing.B) {
				b.ReportAllocs()
				start := cpuTime(b)
				run(b, w, sealer, slices.Grow(file, 64<<10))
				b.ReportMetric(float64((cpuTime(b)-start).Microseconds())/float64(b.N), "cpu-µs/op")
			})
		}
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// At B-LTA the figures include the timestamp server, which runs in this process.
func BenchmarkSeal(b *testing.B) {
	benchmarkFiles(b, func(b *testing.B, _ *world, sealer *signing.Sealer, file []byte) {
		for b.Loop() {
			_, err := sealer.Seal(b.Context(), file, time.Now())
			require.NoError(b, err)
		}
	})
}

func BenchmarkVerify(b *testing.B) {
	benchmarkFiles(b, func(b *testing.B, w *world, sealer *signing.Sealer, file []byte) {
		verifier, file := verify.New(w.Root.Chain, nil), seal(b, sealer, file)
		for b.Loop() {
			require.True(b, verifier.Verify(file, time.Now()).Valid)
		}
	})
}

// BenchmarkPlainPDFSign is that library called as its manual has it, on the usual file.
func BenchmarkPlainPDFSign(b *testing.B) {
	by, file := newWorld(b).signer, render(b, "signing-audit", signing.LevelB)
	b.ReportAllocs()
	for b.Loop() {
		signPlainly(b, file, by)
	}
}

func signPlainly(b *testing.B, file []byte, by signingtest.Credential) {
	input := bytes.NewReader(file)
	reader, err := pdf.NewReader(input, input.Size())
	require.NoError(b, err)
	job := sign.SignContext{PDFReader: reader, InputFile: input, OutputFile: io.Discard, SignatureMaxLengthBase: 4096, SignData: sign.SignData{
		SubFilter: sign.SubFilterETSICAdESDetached, DigestAlgorithm: crypto.SHA256,
		Signer: by.Key, Certificate: by.Chain[0], CertificateChains: [][]*x509.Certificate{by.Chain},
	}}
	require.NoError(b, job.SignPDF())
}
