package api

import (
	"crypto/sha256"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzAnUploadsRevisionsDoNotDependOnHowItArrives(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{endMark, "%", "%%EOF", "\n", "obj", strings.Repeat("x", 300)}
	for range 200 {
		var file []byte
		for range random.IntN(80) {
			file = append(file, pieces[random.IntN(len(pieces))]...)
		}
		f.Add(file, uint16(random.IntN(1<<random.IntN(13))))
	}
	f.Fuzz(func(t *testing.T, file []byte, size uint16) {
		var want [][]byte
		for end := len(file); end > 0 && len(want) < maxRevisions; end-- {
			if end >= len(endMark) && string(file[end-len(endMark):end]) == endMark {
				sum := sha256.Sum256(file[:end])
				want = slices.Insert(want, 0, sum[:])
			}
		}
		u := &upload{hash: sha256.New()}
		for chunk := range slices.Chunk(file, int(size)+1) {
			_, _ = u.Write(chunk)
		}
		assert.Equal(t, want, u.revisions)
		assert.Equal(t, sha256.Sum256(file), [sha256.Size]byte(u.hash.Sum(nil)))
		assert.Equal(t, string(file[:min(len(file), pdfHeadBytes)]), string(u.head))
	})
}

func BenchmarkHashingAnUpload(b *testing.B) {
	for name, piece := range map[string]string{"no marks": "stream", "only marks": endMark} {
		b.Run(name, func(b *testing.B) {
			chunk, u := []byte(strings.Repeat(piece, 680)), &upload{hash: sha256.New()} // as much as a form gives at once
			b.SetBytes(int64(len(chunk)))
			for b.Loop() {
				_, _ = u.Write(chunk)
			}
		})
	}
}
