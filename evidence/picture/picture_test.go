package picture_test

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence/picture"
	"vidimus/internal/testenv"
)

// fixtures lists the pictures that testdata/generate describes.
func fixtures(t testing.TB) []string {
	var names []string
	for _, extension := range []string{"png", "jpg", "gif", "webp", "tiff", "bmp", "svg"} {
		paths, err := filepath.Glob("testdata/*." + extension)
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			names = append(names, filepath.Base(path))
		}
	}
	return names
}

func fixture(t testing.TB, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return content
}

func prepare(t testing.TB, content []byte) picture.Picture {
	t.Helper()
	require.NoError(t, picture.Check(content))
	prepared, err := picture.Prepare(content)
	require.NoError(t, err)
	return prepared
}

const cell = 100

// contactSheet draws the pictures side by side on a yellow page. Poppler does without a cross-reference table.
func contactSheet(pictures []picture.Picture) []byte {
	var objects, resources, page bytes.Buffer
	stream := func(number int, s *picture.Samples, more string) {
		if s.DecodeParms != "" {
			more += "/DecodeParms" + s.DecodeParms
		}
		fmt.Fprintf(&objects, "%d 0 obj<</Subtype/Image%s/Filter/%s%s/Length %d>>stream\n%s\nendstream\nendobj\n",
			number, s.Entries, s.Filter, more, len(s.Data), s.Data)
	}
	fmt.Fprintf(&page, "1 1 0 rg 0 0 %d %d re f\n", cell*len(pictures), cell)
	for i, p := range pictures {
		number, mask := 10+2*i, ""
		if p.Mask != nil {
			mask = fmt.Sprintf("/SMask %d 0 R", number+1)
			stream(number+1, p.Mask, "")
		}
		stream(number, &p.Samples, mask)
		fmt.Fprintf(&resources, "/I%d %d 0 R", i, number)
		fmt.Fprintf(&page, "q %d 0 0 %[1]d %d 0 cm %s cm /I%d Do Q\n", cell, cell*i, strings.Trim(fmt.Sprint(p.Orientation.Matrix()), "[]"), i)
	}
	return fmt.Appendf(nil, `%%PDF-1.7
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 %d %d]/Contents 4 0 R/Resources<</XObject<<%s>>>>>>endobj
4 0 obj<</Length %d>>stream
%s
endstream
endobj
%strailer<</Root 1 0 R>>
`, cell*len(pictures), cell, &resources, page.Len(), &page, &objects)
}

func TestEveryFormIsDrawnUpright(t *testing.T) {
	names := fixtures(t)
	var pictures []picture.Picture
	for _, name := range names {
		require.NoError(t, picture.Check(fixture(t, name)), name)
		prepared := prepare(t, fixture(t, name))
		width, height := prepared.Size()
		assert.Equal(t, [2]int{50, 34}, [2]int{width, height}, name)
		pictures = append(pictures, prepared)
	}

	command := exec.Command(testenv.Program(t, "pdftoppm"), "-r", "72", "-png", "-")
	command.Stdin = bytes.NewReader(contactSheet(pictures))
	output, err := command.Output()
	require.NoError(t, err)
	sheet, err := png.Decode(bytes.NewReader(output))
	require.NoError(t, err)

	for i, name := range names {
		for quarter, want := range []color.RGBA{{200, 30, 30, 255}, {30, 160, 60, 255}, {30, 60, 200, 255}, {0, 0, 0, 255}} {
			if strings.Contains(name, "grey") {
				want = color.RGBAModel.Convert(color.GrayModel.Convert(want)).(color.RGBA)
			}
			if strings.Contains(name, "clear") && quarter == 3 {
				want = color.RGBA{255, 255, 0, 255}
			}
			got := color.RGBAModel.Convert(sheet.At(cell*i+cell/4+quarter%2*cell/2, cell/4+quarter/2*cell/2)).(color.RGBA)
			tolerance := 4.0
			if name == "grey-4.png" {
				tolerance = 17
			}
			assert.InDeltaSlice(t, []uint8{want.R, want.G, want.B}, []uint8{got.R, got.G, got.B}, tolerance, "%s, quarter %d", name, quarter)
		}
	}
}

func TestMetadataIsLeftOut(t *testing.T) {
	for _, name := range []string{"turned-1.jpg", "turned-6.png", "turned-8.webp"} {
		content := append(fixture(t, name), "a PRIVATE video, as phones append"...)
		require.Greater(t, bytes.Count(content, []byte("PRIVATE")), 2, name)
		data := string(prepare(t, content).Data)
		assert.NotContains(t, data, "PRIVATE", name)
		assert.NotContains(t, data, "Exif", name)
	}
}

func TestJPEGIsNotRecompressed(t *testing.T) {
	for _, name := range []string{"baseline.jpg", "progressive.jpg", "grey.jpg", "turned-6.jpg"} {
		content := fixture(t, name)
		scans := content[bytes.Index(content, []byte{0xff, 0xda}):]
		assert.True(t, bytes.HasSuffix(prepare(t, content).Data, scans), name)
	}
}

func TestACutFileIsRefused(t *testing.T) {
	for _, name := range fixtures(t) {
		content := fixture(t, name)
		end := len(content) - 8
		if strings.Contains(name, "animated") { // only the first frame counts
			end = len(content) / 3
		}
		if strings.HasSuffix(name, ".tiff") { // some end in metadata
			end = len(content) / 2
		}
		for length := 0; length < end && name != "turned-8.webp"; length += 7 {
			assert.Error(t, picture.Check(content[:length]), "%s cut to %d bytes", name, length)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	changed := func(name, after string, offset int, to string) string {
		content := fixture(t, name)
		copy(content[bytes.Index(content, []byte(after))+offset:], to)
		return string(content)
	}
	progressive := fixture(t, "progressive.jpg")
	beforeLastScan := string(progressive[:bytes.LastIndex(progressive, []byte{0xff, 0xda})])
	firstScans := beforeLastScan[strings.Index(beforeLastScan, "\xff\xda"):]

	for _, c := range []struct{ content, cause string }{
		{"", "is not a PNG, JPEG, GIF, WebP, TIFF, BMP or SVG"},
		{"%PDF-1.7", `is a PDF, which cannot be drawn`},
		{"\x00\x00\x00\x18ftypheic", "HEIC"},
		{string(fixture(t, "arithmetic.refused")), "arithmetic-coded"},
		{changed("rgb.png", "IDAT", 10, "xx"), "IDAT chunk is damaged"},
		{changed("baseline.jpg", "\xff\xc0", 5, "\xff\xff\xff\xff"), "65535 × 65535 pixels, which passes the limit of 50 megapixels"},
		{changed("baseline.jpg", "\xff\xc0", 5, "\x00\x00"), "without any pixels"},
		{changed("baseline.jpg", "\xff\xc0", 5, "\x10\x00\x10\x00"), "is a JPEG that does not decode"},
		{changed("still.gif", "GIF8", 6, "\xff\xff\xff\xff"), "50 megapixels"},
		{changed("lossless.webp", "VP8L", 9, "\xff\xff\xff\x0f"), "50 megapixels"},
		{changed("clear-lossy.webp", "VP8X", 12, "\x00\x00\x00"), "does not fit its canvas"},
		{beforeLastScan + strings.Repeat(firstScans, 100) + "\xff\xd9", "limit of 100 scans"},
	} {
		assert.ErrorContains(t, picture.Check([]byte(c.content)), c.cause)
	}
}

// FuzzPicture holds the promise that what is accepted can be drawn.
func FuzzPicture(f *testing.F) {
	for _, name := range fixtures(f) {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		header, err := picture.Measure(content)
		if err != nil || header.Pixels > 1<<21 || picture.Check(content) != nil {
			return
		}
		prepared := prepare(t, content)
		if reducer, err := picture.NewReducer(content, prepared, 0.5); err == nil {
			reducer.JPEG(0.4, 75)
		}
		require.GreaterOrEqual(t, header.Pixels, prepared.Width*prepared.Height)
	})
}
