package pdf_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/benchmarks/documents"
	"vidimus/evidence"
	"vidimus/internal/testenv"
	"vidimus/pdf"
)

// benchmarkRender renders, into one buffer, what next returns for each turn.
func benchmarkRender(b *testing.B, issue pdf.Issue, next func(turn int) *evidence.Document) {
	b.ReportAllocs()
	r, out := renderer(b), render(b, next(0), issue)
	var err error
	start := cpuTime(b)
	for turn := 1; b.Loop(); turn++ {
		issue.ID, issue.SealedAt = fmt.Sprintf("%026x", rand.Uint64()), issue.SealedAt.Add(time.Second)
		if out, err = r.Render(out.PDF[:0], next(turn), issue); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N), "cpu-ns/op")
	b.ReportMetric(float64(len(out.PDF)), "file-bytes")
	b.ReportMetric(float64(out.Pages), "pages")
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func always(doc *evidence.Document) func(int) *evidence.Document {
	return func(int) *evidence.Document { return doc }
}

// reworded gives a sample new words, ids and times, in more ways than the shaper remembers.
func reworded(b *testing.B, name string) func(int) *evidence.Document {
	varier, err := documents.New(name, testenv.Sample(b, name), 1)
	require.NoError(b, err)
	docs := make([]*evidence.Document, 200)
	for i := range docs {
		docs[i] = parse(b, varier.Variation(i))
	}
	return func(turn int) *evidence.Document { return docs[turn%len(docs)] }
}

func BenchmarkRender(b *testing.B) {
	for _, name := range testenv.SampleNames(b) {
		b.Run(name, func(b *testing.B) { benchmarkRender(b, plainIssue, always(sample(b, name))) })
	}
}

func BenchmarkNewWords(b *testing.B) {
	b.Run("signing-audit", func(b *testing.B) { benchmarkRender(b, plainIssue, reworded(b, "signing-audit")) })
	b.Run("branded", func(b *testing.B) { benchmarkRender(b, brandedIssue(b), reworded(b, "signing-audit")) })
	b.Run("world", func(b *testing.B) { benchmarkRender(b, plainIssue, reworded(b, "world")) })
}

// BenchmarkParallel shows, with -cpu 1,2, how rendering gains from more cores.
func BenchmarkParallel(b *testing.B) {
	r, next := renderer(b), reworded(b, "signing-audit")
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		var out pdf.Output
		for turn := 0; pb.Next(); turn++ {
			var err error
			if out, err = r.Render(out.PDF[:0], next(turn), plainIssue); err != nil {
				b.Error(err)
			}
		}
	})
}

// BenchmarkEvents shows that ten times the events cost about ten times as much. For the memory, run one size under time -v.
func BenchmarkEvents(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			body, start := []byte(`{"title":"Long log","events":[`), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
			for i := range count {
				body = fmt.Appendf(body, `{"at":%q,"actor":"user-%d","action":"Record opened","detail":"Record %d was read from 10.0.%d.%d"},`,
					start.Add(time.Duration(i)*37*time.Second).Format(time.RFC3339), i%977, i, i/256%256, i%256)
			}
			benchmarkRender(b, plainIssue, always(parse(b, append(body[:len(body)-1], "]}"...))))
		})
	}
}

func BenchmarkLarge(b *testing.B) {
	noise := make([]byte, 20<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	section := func(b *testing.B, content members) {
		benchmarkRender(b, plainIssue, always(document(b, members{"title": "Large", "sections": list{content}})))
	}
	attachment := func(b *testing.B, content []byte) {
		benchmarkRender(b, plainIssue, always(document(b, members{"title": "Large", "files": list{members{"name": "large", "content": content}}})))
	}

	b.Run("photo-12-megapixels", func(b *testing.B) {
		photo := &image.Gray{Pix: noise[:4000*3000], Stride: 4000, Rect: image.Rect(0, 0, 4000, 3000)}
		var file bytes.Buffer
		require.NoError(b, jpeg.Encode(&file, photo, nil))
		section(b, members{"image": members{"content": file.Bytes()}})
	})
	b.Run("attachment-20-MB-random", func(b *testing.B) { attachment(b, noise) })
	b.Run("attachment-20-MB-text", func(b *testing.B) {
		var text []byte
		for line := 0; len(text) < len(noise); line++ {
			text = fmt.Appendf(text, "%d,login,%x\n", line, noise[line:][:4])
		}
		attachment(b, text)
	})
	b.Run("chinese-1000000-characters", func(b *testing.B) {
		text := make([]rune, 1_000_000)
		for i := range text {
			if text[i] = '一' + rune(binary.BigEndian.Uint16(noise[2*i:]))%5000; i%17 == 16 {
				text[i] = '。'
			}
		}
		section(b, members{"text": string(text)})
	})
	b.Run("rows-50000", func(b *testing.B) {
		rows := make(list, 50_000)
		for i := range rows {
			rows[i] = list{i, fmt.Sprintf("SKU-%x", noise[i:][:4]), "Wool socks, grey", float64(i%9973) / 100, i%2 == 0}
		}
		section(b, members{"table": members{"columns": list{"Line", "Code", "Item", "Price", "Gift"}, "rows": rows}})
	})
}
