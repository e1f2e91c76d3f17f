package submitted_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/pdf/submitted"
	"vidimus/worker"
)

// scan is twenty pages of pictures that do not compress, 10 MB in all.
func scan() []byte {
	const pages = 20
	objects, kids, samples := []string{"<</Type/Catalog/Pages 2 0 R>>", "", stream("", "612 0 0 792 0 0 cm /I Do")}, "", make([]byte, 500_000)
	for range pages {
		_, _ = rand.NewChaCha8([32]byte{byte(len(objects))}).Read(samples)
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents 3 0 R/Resources<</XObject<</I %d 0 R>>>>>>", len(objects)+2),
			stream("/Subtype/Image/Width 625/Height 800/BitsPerComponent 8/ColorSpace/DeviceGray", string(samples)))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/MediaBox[0 0 612 792]/Count %d/Kids[%s]>>", pages, kids)
	return assemble(objects...)
}

func BenchmarkWordFile(b *testing.B) { benchmark(b, corpus(b)["plumber-word365_structure.pdf"]) }
func BenchmarkScan(b *testing.B)     { benchmark(b, scan()) }

func benchmark(b *testing.B, content []byte) {
	s := newService(b)
	job := worker.Job{ID: testID, Client: testClient, Document: documentWith(b, before(content))}
	var buffer []byte
	for _, step := range []struct {
		name string
		run  func() error
	}{
		{"inspect", func() error {
			_, err := submitted.Inspect(content)
			return err
		}},
		{"signature alone", func() error {
			bare, err := submitted.Bare(buffer[:0], content)
			require.NoError(b, err)
			sealed, err := s.sealer.Seal(b.Context(), bare, time.Now())
			buffer = sealed.PDF
			return err
		}},
		{"with the evidence page", func() error { return s.runner.Lend(b.Context(), job, func(worker.Result) {}) }},
	} {
		b.Run(step.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, step.run())
			}
		})
	}
}
