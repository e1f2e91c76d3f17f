package worker

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/pdf"
	"vidimus/signing"
	"vidimus/signing/signingtest"
)

func TestTheLimitOnBytesCountsTheSealAtEveryLevel(t *testing.T) {
	grain, photo := image.NewGray(image.Rect(0, 0, 400, 300)), new(bytes.Buffer)
	_, _ = rand.NewChaCha8([32]byte{}).Read(grain.Pix)
	require.NoError(t, jpeg.Encode(photo, grain, &jpeg.Options{Quality: 95}))
	withImage := fmt.Sprintf(`"sections": [{"image": %q}]`, base64.StdEncoding.EncodeToString(photo.Bytes()))

	renderer, err := pdf.NewRenderer()
	require.NoError(t, err)
	authority := signingtest.NewAuthority()
	defer authority.Close()
	tsa := authority.NewTSA(signingtest.TSAOptions{})
	defer tsa.Close()

	for _, level := range []signing.Level{"B-B", "B-T", "B-LT", "B-LTA"} {
		config := authority.NewSigner(nil).Write(t.TempDir())
		if config.Level = level; level != "B-B" {
			config.TSAs = []string{tsa.URL}
		}
		sealer, err := signing.Open(t.Context(), config)
		require.NoError(t, err)
		run := func(content string, limit int) (Result, error) { // on a worker that has seen no seal yet
			source := fmt.Appendf(nil, `{"title": "T", %s, "output": {"max_bytes": %d}}`, content, limit)
			return NewLocal(renderer, sealer, 1).Run(t.Context(), Job{ID: "id", Source: source})
		}

		whole, err := run(withImage, 999_999)
		require.NoError(t, err)
		limit := len(whole.PDF) - 1000 // which the file passes only by its seal
		reduced, err := run(withImage, limit)
		require.NoError(t, err, level)
		assert.LessOrEqual(t, len(reduced.PDF), limit, level)
		assert.Len(t, reduced.Warnings, 1, level)

		text, err := run(`"summary": "S"`, 99_999)
		require.NoError(t, err)
		_, err = run(`"summary": "S"`, len(text.PDF)+200)
		require.NoError(t, err, level)
		_, err = run(`"summary": "S"`, len(text.PDF)-1000)
		var tooLarge *pdf.TooLargeError
		require.ErrorAs(t, err, &tooLarge, level)
		assert.ErrorIs(t, err, ErrUnfit)
		assert.InDelta(t, len(text.PDF), tooLarge.Bytes, 200, level)
		sealer.Close()
	}
}
