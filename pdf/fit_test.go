package pdf_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/pdf"
)

// photograph has detail at every scale and a sensor's grain, so that it compresses as a phone's does.
func photograph(width, height int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	photo := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	paint := func(plane []byte, stride int, strengths map[int]int) {
		sums := make([]int, len(plane))
		for cell := 1; cell <= 1024; cell *= 4 {
			across := stride/cell + 2
			knots := make([]int, across*(len(plane)/stride/cell+2))
			for i := range knots {
				knots[i] = random.IntN(2*strengths[cell]+1) - strengths[cell]
			}
			for i := range sums {
				x, y := i%stride, i/stride
				k, u, v := knots[y/cell*across+x/cell:], x%cell, y%cell
				sums[i] += ((k[0]*(cell-u)+k[1]*u)*(cell-v) + (k[across]*(cell-u)+k[across+1]*u)*v) / (cell * cell)
			}
		}
		for i, sum := range sums {
			plane[i] = byte(min(max(128+sum, 0), 255))
		}
	}
	paint(photo.Y, photo.YStride, map[int]int{1: 5, 4: 12, 16: 16, 64: 24, 256: 36, 1024: 50})
	paint(photo.Cb, photo.CStride, map[int]int{4: 2, 64: 8, 256: 20})
	paint(photo.Cr, photo.CStride, map[int]int{4: 2, 64: 8, 256: 20})
	var file bytes.Buffer
	_ = jpeg.Encode(&file, photo, &jpeg.Options{Quality: 92})
	return file.Bytes()
}

var twelveMegapixels = sync.OnceValue(func() []byte { return photograph(4032, 3024) })

func screenshot(t testing.TB, name string) []byte {
	content, err := os.ReadFile(filepath.Join(testenv.Root(t), "testdata", "dispute", name+".png"))
	require.NoError(t, err)
	return content
}

func dispute(t testing.TB, output members) members {
	sections := list{members{"heading": "The parcel at the door", "image": twelveMegapixels()}}
	for _, name := range []string{"monitor", "laptop", "phone"} {
		sections = append(sections, members{"heading": "The order on a " + name, "image": screenshot(t, name)})
	}
	return members{"title": "Response to dispute 7731", "sections": sections, "output": output}
}

// drawnImage is a line of pdfimages' list.
type drawnImage struct{ page, width, height, dpi int }

func drawnImages(t *testing.T, file string) (images []drawnImage) {
	for _, line := range strings.Split(strings.TrimSpace(run(t, "pdfimages", "-list", file)), "\n")[2:] {
		fields := strings.Fields(line)
		number := func(column int) int {
			n, err := strconv.Atoi(fields[column])
			require.NoError(t, err)
			return n
		}
		if fields[2] == "image" {
			images = append(images, drawnImage{number(0), number(3), number(4), number(12)})
		}
	}
	return images
}

func TestADisputeFitsAMegabyte(t *testing.T) {
	seal, _ := newSealer(t)
	issue := plainIssue
	issue.SealBytes = 20_000
	doc := document(t, dispute(t, members{"max_bytes": 1e6, "max_pages": 18}))
	out := render(t, doc, issue)
	assert.LessOrEqual(t, len(out.PDF), 980_000)
	assert.Greater(t, len(out.PDF), 880_000, "it is reduced no more than needed")

	file := save(t, "dispute.pdf", seal(out.PDF))
	for _, image := range drawnImages(t, file) {
		assert.GreaterOrEqual(t, image.dpi, 200)
	}
	assert.Contains(t, out.Warnings[0], "The image at /sections/0/image was reduced from 4032 × 3024 pixels")
	assert.Equal(t, len(out.Warnings), strings.Count(allText(t, file), "Submitted image, reduced from the original"))
	assert.Contains(t, run(t, "qpdf", "--show-attachment=evidence.json", file), fmt.Sprintf("%x", sha256.Sum256(twelveMegapixels())))

	long := members{"title": "Long", "language": "ar", "output": members{"image_dpi": 100, "style": "fax"}, "sections": list{
		members{"heading": "A", "image": screenshot(t, "phone")}, members{"heading": "B", "image": screenshot(t, "phone")},
		members{"image": ruledScreenshot(t)},
	}}
	require.NoError(t, testenv.CheckConformance(t, file, save(t, "long.pdf", seal(render(t, document(t, long), plainIssue).PDF))))
}

func TestImagesAreReducedNoMoreThanNeeded(t *testing.T) {
	content := members{"title": "T", "sections": list{members{"image": photograph(2000, 1500)}, members{"image": screenshot(t, "monitor")}}}
	within := func(limit int) pdf.Output {
		content["output"] = members{"max_bytes": limit}
		return render(t, document(t, content), plainIssue)
	}
	whole := within(9_999_999)
	assert.Empty(t, whole.Warnings)
	assert.Empty(t, within(len(whole.PDF)+20).Warnings)
	for _, percent := range []int{99, 80, 60, 40, 25} {
		limit := len(whole.PDF) * percent / 100
		out := within(limit)
		assert.LessOrEqual(t, len(out.PDF), limit)
		t.Logf("%d%% of the size: %d bytes of %d", percent, len(out.PDF), limit)
		assert.Greater(t, len(out.PDF), limit*85/100, percent)
		if percent >= 60 {
			assert.Len(t, out.Warnings, 1, "the screenshot stays as it is while the photograph can make the room")
		}
	}
}

func TestAPhotographThatIsFarTooLargeUsesTheRoom(t *testing.T) {
	for _, limit := range []int{1_000_000, 500_000} {
		out := render(t, document(t, members{"title": "T", "output": members{"max_bytes": limit}, "sections": list{members{"image": twelveMegapixels()}}}), plainIssue)
		assert.InDelta(t, 0.92, float64(len(out.PDF))/float64(limit), 0.08)
	}
}

func TestNoImageIsReducedBelowLegibility(t *testing.T) {
	content := members{"title": "T", "output": members{"max_bytes": 50_000}, "sections": list{
		members{"image": photograph(2000, 1500)}, members{"image": screenshot(t, "monitor")},
	}}
	_, err := renderer(t).Render(nil, document(t, content), plainIssue)
	var tooLarge *pdf.TooLargeError
	require.ErrorAs(t, err, &tooLarge)
	assert.Regexp(t, `output.max_bytes of 50000: it came to \d+ bytes on 2 pages, and its images took the most room`, err.Error())

	content["output"] = members{"max_bytes": tooLarge.Bytes + 20}
	images := drawnImages(t, draw(t, document(t, content), plainIssue))
	assert.InDelta(t, 150, images[0].dpi, 3)
	assert.InDelta(t, 200, images[1].dpi, 3)
}

func TestImageDPIGoesByTheLargestUse(t *testing.T) {
	photo, small := photograph(2000, 1500), photograph(200, 100)
	out := render(t, document(t, members{
		"title": "T", "output": members{"image_dpi": 120}, "parties": list{members{"name": "N", "image": photo}},
		"sections": list{members{"image": photo}, members{"image": screenshot(t, "laptop")}, members{"image": small}},
	}), plainIssue)
	images := drawnImages(t, save(t, "dpi.pdf", out.PDF))
	assert.Equal(t, []int{120, 120, 96}, []int{images[1].dpi, images[2].dpi, images[3].dpi})
	assert.Len(t, out.Warnings, 3)
	assert.NotContains(t, out.Warnings[2], "JPEG", "what was lossless stays so")
}

func TestTooManyPagesNameWhatTookThem(t *testing.T) {
	for largest, section := range map[string]members{
		"tables": {"table": wideTable(3, 150)}, "images": {"image": ruledScreenshot(t)}, "text": {"text": strings.Repeat("line\n", 200)},
	} {
		content := members{"title": "T", "sections": list{section}}
		pages := render(t, document(t, content), plainIssue).Pages
		content["output"] = members{"max_pages": pages}
		render(t, document(t, content), plainIssue)

		content["output"] = members{"max_pages": pages - 1}
		_, err := renderer(t).Render(nil, document(t, content), plainIssue)
		var tooLarge *pdf.TooLargeError
		require.ErrorAs(t, err, &tooLarge)
		assert.Equal(t, pdf.TooLargeError{Bytes: tooLarge.Bytes, Pages: pages, MaxPages: pages - 1, Largest: largest}, *tooLarge)
	}
}

// ruledScreenshot is 1280 × 9000, in 90 bands of 100 pixels that each have a grey of their own.
func ruledScreenshot(t testing.TB) []byte {
	page := image.NewGray(image.Rect(0, 0, 1280, 9000))
	for i := range page.Pix {
		page.Pix[i] = byte(36 + 2*(i/page.Stride/100))
	}
	return encodePNG(t, page)
}

func TestALongScreenshotIsContinuedAtFullWidth(t *testing.T) {
	file := drawSections(t, members{"heading": "Terms", "image": ruledScreenshot(t)})
	pages, images := pageTexts(t, file), drawnImages(t, file)
	require.Len(t, images, len(pages), "it begins on the first page")
	run(t, "pdftoppm", "-png", "-r", "72", file, file)
	heights := map[byte]int{} // by grey, which poppler may round down
	for i, page := range pages {
		assert.Equal(t, drawnImage{i + 1, 1280, 9000, 189}, images[i])
		assert.Contains(t, page, fmt.Sprintf("Submitted image · Part %d of %d", i+1, len(pages)))
		drawn := readGrey(t, fmt.Sprintf("%s-%d.png", file, i+1))
		for row := range slices.Chunk(drawn.Pix, drawn.Stride) {
			if row[50] == 0xff && slices.Max(row[60:535]) < 220 {
				heights[(row[300]+1)/2]++
			}
		}
	}
	maps.DeleteFunc(heights, func(_ byte, height int) bool { return height < 35 })
	assert.Len(t, heights, 90, "each band is 38 points high")
}

func TestSmallImagesShareARow(t *testing.T) {
	small, phone := photograph(200, 100), screenshot(t, "phone")
	file := drawSections(t,
		members{"heading": "Front", "image": small}, members{"heading": "Back", "image": small}, members{"heading": "Side", "image": small},
		members{"heading": "Fourth", "image": small}, members{"heading": "Wide", "image": photograph(800, 50)},
		members{"heading": "Phones", "image": members{"content": phone, "alt": "Before"}}, members{"image": members{"content": phone, "alt": "After"}},
	)
	pages := wordBoxes(t, file)
	first, last := pages[0], pages[len(pages)-1]
	assert.Equal(t, first.find(t, "Front").Top, first.find(t, "Side").Top)
	assert.Less(t, first.find(t, "Side").Top, first.find(t, "Fourth").Top)
	assert.Less(t, first.find(t, "Fourth").Top, first.find(t, "Wide").Top)
	assert.Equal(t, last.find(t, "Before").Top, last.find(t, "After").Top)
	assert.Contains(t, run(t, "qpdf", "--json", "--json-key=outlines", file), `"Back"`)
}

// BenchmarkDispute reads, checks and draws a photograph and three screenshots within 1 MB. It reports that time as a
// multiple of what image/jpeg takes to decode the photograph.
func BenchmarkDispute(b *testing.B) {
	body, err := json.Marshal(dispute(b, members{"max_bytes": 1e6}))
	require.NoError(b, err)
	var decoding, reading, drawing time.Duration
	timed := func(total *time.Duration, work func()) {
		start := time.Now()
		work()
		*total += time.Since(start)
	}
	doc := parse(b, body)
	for b.Loop() {
		timed(&decoding, func() { _, err = jpeg.Decode(bytes.NewReader(twelveMegapixels())) })
		require.NoError(b, err)
		timed(&reading, func() { doc = parse(b, body) })
		timed(&drawing, func() { render(b, doc, plainIssue) })
	}
	b.ReportMetric(float64(reading+drawing)/float64(b.N), "ns/op")
	b.ReportMetric(float64(drawing)/float64(decoding), "decodes/drawing")
	b.ReportMetric(float64(reading+drawing)/float64(decoding), "decodes/op")
}
