package pdf_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
)

func TestSealedFilesPassTheValidators(t *testing.T) {
	seal, caFile := newSealer(t)
	var samples []string
	for i, name := range testenv.SampleNames(t) {
		issue := plainIssue
		if i%2 == 0 {
			issue = brandedIssue(t)
		}
		out := render(t, sample(t, name), issue)
		assert.Empty(t, out.Warnings, name)
		samples = append(samples, save(t, name+".pdf", seal(out.PDF)))
	}
	others := []string{
		save(t, "mirrored.pdf", seal(render(t, fixture(t, "mirrored"), brandedIssue(t)).PDF)),
		save(t, "markers.pdf", seal(render(t, markedDocument(t), brandedIssue(t)).PDF)),
		save(t, "random.pdf", seal(render(t, document(t, newGenerator(1).document(members{"content": logo(t)})), plainIssue).PDF)),
		save(t, "scripts.pdf", seal(render(t, fixture(t, "scripts"), plainIssue).PDF)),
		save(t, "pictures.pdf", seal(render(t, everyFormOfPicture(t), plainIssue).PDF)),
		save(t, "long.pdf", seal(render(t, longDocument(t), brandedIssue(t)).PDF)),
		save(t, "awkward.pdf", seal(render(t, awkwardDocument(t), plainIssue).PDF)),
	}
	for i, doc := range []*evidence.Document{auditLog(t, 30), tableInParts(t), threeSigners(t), faxDocument(t)} {
		others = append(others, save(t, fmt.Sprint("layout", i, ".pdf"), seal(render(t, doc, brandedIssue(t)).PDF)))
	}
	unsealed := []string{
		save(t, "preview.pdf", render(t, sample(t, "signing-audit"), asPreview(brandedIssue(t))).PDF),
		save(t, "addresses.pdf", render(t, wrappingAddresses(t), plainIssue).PDF),
	}
	require.NoError(t, testenv.CheckConformance(t, slices.Concat(samples, others, unsealed)...))
	require.NoError(t, testenv.CheckSignatures(t, caFile, samples...))
	for _, file := range others {
		require.NoError(t, testenv.CheckWithPdfsig(t, file))
	}
}

func everyFormOfPicture(t *testing.T) *evidence.Document {
	var sections list
	for _, extension := range []string{"png", "jpg", "gif", "webp", "tiff", "bmp", "svg"} {
		paths, err := filepath.Glob(filepath.Join(testenv.Root(t), "evidence", "picture", "testdata", "*."+extension))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			sections = append(sections, members{"image": members{"content": content, "alt": filepath.Base(path)}})
		}
	}
	return document(t, members{"title": "Pictures", "sections": sections})
}

// awkwardDocument has all that breaks across pages, is left empty, or passes a limit of PDF/A if written as it is.
func awkwardDocument(t *testing.T) *evidence.Document {
	var paletted, photo bytes.Buffer
	require.NoError(t, gif.Encode(&paletted, image.NewPaletted(image.Rect(0, 0, 3000, 1), palette.Plan9), nil))
	require.NoError(t, jpeg.Encode(&photo, image.NewRGBA(image.Rect(0, 0, 40, 3000)), nil))
	tall := strings.Repeat("line\n", 70)
	return document(t, members{
		"title": "Controls \x00\x1b \u202e \ufeff \ue000 \uffff <&> " + strings.Repeat("long ", 300), "language": "sw",
		"parties": list{members{"name": "A", "facts": list{members{"label": "Tall", "value": tall}}, "image": members{"content": logo(t)}}},
		"files":   list{members{"name": "evidence.json", "content": []byte("{}")}, members{"name": "пусто", "media_type": "a/b!c; d=e", "content": []byte("x")}},
		"sections": list{
			members{"heading": "Alone"},
			members{"table": members{"columns": list{"", "No rows"}, "rows": list{}}},
			members{"table": members{"columns": list{"A", "B"}, "rows": list{list{"", nil}, list{tall, ""}}}},
			members{"table": wideTable(30, 2)},
			members{"image": members{"content": paletted.Bytes(), "alt": strings.Repeat("é", 17_000)}},
			members{"image": members{"content": photo.Bytes()}},
		},
	})
}

const signerMarker = "/ByteRange[0 ********** ********** **********]"

// markedDocument spells the signer's placeholder wherever a user's bytes reach the file.
func markedDocument(t *testing.T) *evidence.Document {
	var units []uint16
	for pair := range slices.Chunk([]byte(signerMarker), 2) {
		units = append(units, binary.BigEndian.Uint16(pair))
	}
	asUTF16 := string(utf16.Decode(units))

	noise := make([]byte, 1<<14) // which no compressor hides
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	copy(noise[100:], signerMarker)
	var stored bytes.Buffer
	samples := &image.Gray{Pix: noise, Stride: 1 << 10, Rect: image.Rect(0, 0, 1<<10, 1<<4)}
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&stored, samples))
	require.Contains(t, stored.String(), signerMarker)

	return document(t, members{
		"title": signerMarker, "summary": signerMarker + " endstream endobj startxref %%EOF",
		"files":    list{members{"name": signerMarker, "content": noise}, members{"name": asUTF16, "content": []byte(signerMarker)}},
		"sections": list{members{"heading": asUTF16, "image": members{"content": stored.Bytes(), "alt": signerMarker}}},
	})
}
