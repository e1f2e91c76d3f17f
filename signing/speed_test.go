package signing_test

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"io"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/digitorus/pdf"
	"github.com/digitorus/pdfsign/sign"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/signing"
	"vidimus/signing/signingtest"
)

// BenchmarkSeal reuses its buffer, as a worker does; "pdfsign" is that library called plainly, on the same file.
func BenchmarkSeal(b *testing.B) {
	w := newWorld(b)
	w.signer = w.Root.Issue("Example Seal", nil)
	sealer := w.open(signing.LevelB)
	sample, large := render(b, "signing-audit", signing.LevelB), make([]byte, 20<<20)
	rand.Read(large)
	for _, file := range [][]byte{sample, signingtest.PlainPDF("(large)", large)} {
		file, size := slices.Grow(file, 16<<10), strconv.Itoa(len(file)>>10)+"KB"
		b.Run(size, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				seal(b, sealer, file)
			}
		})
		b.Run(size+"/pdfsign", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				signPlainly(b, file, w.signer)
			}
		})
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

// BenchmarkSlowTSA keeps 64 seals in flight against a TSA that takes 100 ms, which allows 640 a second.
func BenchmarkSlowTSA(b *testing.B) {
	w := newWorld(b)
	tsa := w.tsa(signingtest.TSAOptions{Delay: 100 * time.Millisecond})
	sealer, file := w.open(signing.LevelT, tsa.URL), render(b, "signing-audit", signing.LevelT)
	b.ResetTimer()
	var started atomic.Int64
	var all sync.WaitGroup
	for range 64 {
		all.Go(func() {
			for started.Add(1) <= int64(b.N) {
				_, err := sealer.Seal(b.Context(), slices.Clip(file), time.Now())
				assert.NoError(b, err)
			}
		})
	}
	all.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "seals/s")
	b.ReportMetric(float64(tsa.Connections.Load()), "connections")
}

func BenchmarkVerify(b *testing.B) {
	w := newWorld(b)
	for _, level := range []signing.Level{signing.LevelB, signing.LevelLTA} {
		file := seal(b, w.open(level, w.tsa(signingtest.TSAOptions{}).URL), render(b, "signing-audit", level))
		b.Run(string(level), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.True(b, w.verify(file, time.Now()).Valid)
			}
		})
	}
}
