package pdf_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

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

// varied gives the signing-audit sample new names, addresses, digests and times at each turn. The figures include that.
func varied(b *testing.B) func(int) *evidence.Document {
	original, doc := sample(b, "signing-audit"), sample(b, "signing-audit")
	random := rand.New(rand.NewPCG(1, 2))
	name := func() string {
		letters := []byte("Aaaaaa Aaaaaaaa")
		for i, letter := range letters {
			if letter != ' ' {
				letters[i] += byte(random.IntN(26))
			}
		}
		return string(letters)
	}
	return func(int) *evidence.Document {
		var addresses [3]string
		for i := range doc.Parties {
			addresses[i] = fmt.Sprintf("10.%d.%d.%d", random.IntN(256), random.IntN(256), random.IntN(256))
			doc.Parties[i].Name, doc.Parties[i].Facts[1].Value.Text = name(), addresses[i]
		}
		for i := range doc.Files {
			doc.Files[i].SHA256[random.IntN(32)]++
		}
		for i := range doc.Events {
			event, party := &doc.Events[i], i*3/len(doc.Events)
			detail, _, _ := strings.Cut(original.Events[i].Detail, "(")
			event.Actor, event.Detail = doc.Parties[party].Name, detail+"("+addresses[party]+")"
			event.At.Second = original.Events[i].At.Second.Add(time.Duration(random.IntN(1<<25)) * time.Second)
		}
		return doc
	}
}

func BenchmarkRender(b *testing.B) {
	b.Run("varied", func(b *testing.B) { benchmarkRender(b, plainIssue, varied(b)) })
	b.Run("varied-branded", func(b *testing.B) { benchmarkRender(b, brandedIssue(b), varied(b)) })
	for _, name := range testenv.SampleNames(b) {
		b.Run(name, func(b *testing.B) { benchmarkRender(b, plainIssue, always(sample(b, name))) })
	}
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
	b.Run("rows-50000", func(b *testing.B) {
		rows := make(list, 50_000)
		for i := range rows {
			rows[i] = list{i, fmt.Sprintf("SKU-%x", noise[i:][:4]), "Wool socks, grey", float64(i%9973) / 100, i%2 == 0}
		}
		section(b, members{"table": members{"columns": list{"Line", "Code", "Item", "Price", "Gift"}, "rows": rows}})
	})
}
