package evidence_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
)

func repeated(item string, count int) string { return strings.Repeat(item+",", count-1) + item }

func nested(levels int) string {
	return titled(`"data":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1))
}

func tableOf(columns, rows int) string {
	return `"sections":[{"table":{"columns":[` + repeated(`""`, columns) + `],"rows":[` +
		repeated("["+repeated("0", columns)+"]", rows) + `]}}]`
}

func batchOf(documents ...string) string {
	return `{"documents":[` + strings.Join(documents, ",") + `]}`
}

// claiming returns a PNG whose header gives another size.
func claiming(png []byte, width, height uint32) []byte {
	png = bytes.Clone(png)
	binary.BigEndian.PutUint32(png[16:], width)
	binary.BigEndian.PutUint32(png[20:], height)
	binary.BigEndian.PutUint32(png[29:], crc32.ChecksumIEEE(png[12:29]))
	return png
}

func withImages(images ...[]byte) string {
	var sections []string
	for _, image := range images {
		sections = append(sections, `{"image":"`+base64.StdEncoding.EncodeToString(image)+`"}`)
	}
	return titled(`"sections":[` + strings.Join(sections, ",") + `]`)
}

func TestAtTheLimits(t *testing.T) {
	assert.Len(t, parse(t, titled(tableOf(1, evidence.MaxRows))).Sections[0].Table.Rows, evidence.MaxRows)
	assert.Len(t, parse(t, titled(tableOf(evidence.MaxColumns, 1))).Sections[0].Table.Columns, evidence.MaxColumns)
	assert.True(t, parse(t, nested(evidence.MaxDepth)).HasData)

	batch, err := evidence.ReadBatch([]byte(batchOf(repeated(nested(evidence.MaxDepth), evidence.MaxBatchDocuments))))
	require.NoError(t, err)
	assert.Len(t, batch.Documents, evidence.MaxBatchDocuments)
}

// pastLimit is a request that passes one limit. Each is built on demand, since some are large.
type pastLimit struct {
	name, pointer, limit string
	body                 func() string
}

func pastLimits(t testing.TB) []pastLimit {
	dot := pngOf(t, 1)
	return []pastLimit{
		{"bytes", "", "32 MiB", func() string { return batchOf(titled(`"summary":"` + strings.Repeat("a", 32<<20) + `"`)) }},
		{"documents", "/documents/100", "100 documents", func() string { return batchOf(repeated(`{"title":"T"}`, 100_000)) }},
		{"depth", "/documents/0/data" + strings.Repeat("/0", 63), "64 levels", func() string { return batchOf(nested(1_000_000)) }},
		{"rows", "/documents/0/sections/0/table/rows/199999", "200,000 rows", func() string {
			return batchOf(titled(`"facts":[{"label":"l"}],` + tableOf(1, 8_000_000)))
		}},
		{"sections", "/documents/0/sections/200000", "200,000 sections", func() string {
			return batchOf(titled(`"sections":[` + repeated("{}", 200_001) + `]`))
		}},
		{"columns", "/documents/0/sections/0/table/columns/1000", "1,000 columns", func() string { return batchOf(titled(tableOf(1001, 1))) }},
		{"cells", "/documents/0/sections/0/table/rows/3999/0", "4,000,000 cells", func() string { return batchOf(titled(tableOf(1000, 4001))) }},
		{"members", "/documents/0/data/", "4,000,000 members", func() string {
			return batchOf(titled(`"data":{` + repeated(`"":0`, 4_000_001) + `}`))
		}},
		{"rows in a batch", "/documents/5/sections/0", "1,000,000 rows", func() string {
			return batchOf(repeated(titled(`"sections":[`+repeated("{}", 200_000)+`]`), 6))
		}},
		{"lines", "/documents/1/summary", "1,000,000 line breaks", func() string {
			return batchOf(titled(`"summary":"`+strings.Repeat(`\r\n`, 1_000_000)+`"`), titled(`"summary":"\u2028"`))
		}},
		{"pixels", "/documents/0/sections/0/image", "50 megapixels", func() string { return batchOf(withImages(claiming(dot, 10_000, 5_001))) }},
		{"pixels that overflow", "/documents/0/sections/0/image", "50 megapixels", func() string {
			return batchOf(withImages(claiming(dot, 1<<30, 1<<30)))
		}},
		{"side", "/documents/0/sections/0/image", "65,535", func() string { return batchOf(withImages(claiming(dot, 50_000_000, 1))) }},
		{"pixels in a batch", "/documents/10/sections/0/image", "500 megapixels", func() string {
			return batchOf(repeated(withImages(claiming(dot, 10_000, 5_000)), 11))
		}},
	}
}

func TestPastALimit(t *testing.T) {
	for _, c := range pastLimits(t) {
		t.Run(c.name, func(t *testing.T) {
			body := []byte(c.body())
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := evidence.ReadBatch(body)
			runtime.ReadMemStats(&after)

			errs := errorsOf(t, err)
			require.Len(t, errs, 1)
			assert.Equal(t, c.pointer, errs[0].Pointer)
			assert.Contains(t, errs[0].Detail, "limit of "+c.limit)
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(224<<20), "bytes allocated, garbage included")
		})
	}
}

func TestManyCommasAreNoCells(t *testing.T) {
	table := `"sections":[{"table":{"columns":["a"],"rows":[[1],[2]]}}],"files":[{"name":"f","content":""}]`
	body := titled(table + `,"data":"` + strings.Repeat(", ", evidence.MaxRequestCells) + `"`)
	doc := parse(t, body)
	assert.Equal(t, parse(t, titled(table)).Sections, doc.Sections)
	assert.Greater(t, len(doc.JSON), len(body))
}

func TestDepthCountsFromTheDocument(t *testing.T) {
	assert.Contains(t, refuse(t, nested(evidence.MaxDepth+1))[0].Detail, "limit of 64")
	_, err := evidence.ReadBatch([]byte(batchOf(nested(evidence.MaxDepth + 1))))
	assert.Contains(t, errorsOf(t, err)[0].Detail, "limit of 64")
	_, err = evidence.Fingerprint([]byte(nested(1_000_000)))
	assert.Contains(t, errorsOf(t, err)[0].Detail, "limit of 64")
}

func TestARepeatedImageCountsOnce(t *testing.T) {
	large := pngOf(t, 2000)
	var images [][]byte
	for range 1 + evidence.MaxRequestPixels/(2000*2000) {
		images = append(images, large)
	}
	assert.Len(t, parse(t, withImages(images...)).Sections, len(images))
}

func BenchmarkPastALimit(b *testing.B) {
	for _, c := range pastLimits(b) {
		b.Run(c.name, func(b *testing.B) {
			body := []byte(c.body())
			for b.Loop() {
				if _, err := evidence.ReadBatch(body); err == nil {
					b.Fatal("accepted")
				}
			}
		})
	}
}

func BenchmarkLarge(b *testing.B) {
	const event = `{"at":"2026-03-04T09:30:00Z","actor":"Courier","action":"Scanned at the depot"}`
	var members []string
	for i := range 1_000_000 {
		members = append(members, fmt.Sprintf(`"%x":0`, uint32(i)*2654435761))
	}
	for _, c := range []struct{ name, members string }{
		{"10,000 events", `"events":[` + repeated(event, 10_000) + `]`},
		{"100,000 events", `"events":[` + repeated(event, 100_000) + `]`},
		{"20 MB file", `"files":[{"name":"f","content":"` + base64.StdEncoding.EncodeToString(make([]byte, 20e6)) + `"}]`},
		{"1,000,000 members", `"data":{` + strings.Join(members, ",") + `}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			body := []byte(titled(c.members))
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				if _, err := evidence.Parse(body); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
