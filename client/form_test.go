package client_test

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/client"
	"vidimus/service"
	"vidimus/service/servicetest"
)

func withFiles(t *testing.T) client.Document {
	noise := image.NewGray(image.Rect(0, 0, 64, 64))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, noise))
	return client.Document{
		Title:   "Delivery",
		Parties: []client.Party{{Name: "Recipient", Image: &client.Image{Content: picture.Bytes(), Alt: "Signature"}}},
		Files:   []client.File{{Name: "scan.raw", Content: noise.Pix}, {Name: "empty", Content: []byte{}}, {Name: "a.txt", Content: []byte("a")}},
	}
}

func TestFilesGoWithoutBase64AndAgainTheSame(t *testing.T) {
	scripted(t, []reply{lost}, func(t *testing.T, c *client.Client, service *script) {
		document := withFiles(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := c.Issue(ctx, document)
		require.Error(t, err)
		service.replies = []reply{created}
		_, err = c.Issue(t.Context(), document)
		require.NoError(t, err)

		require.Greater(t, len(service.requests), 2)
		for _, request := range service.requests {
			body, err := io.ReadAll(request.Body)
			require.NoError(t, err)
			assert.True(t, bytes.Contains(body, document.Files[0].Content))
			assert.True(t, bytes.Contains(body, document.Parties[0].Image.Content))
			assert.Equal(t, service.requests[0].Header.Get(wire.HeaderIdempotencyKey), request.Header.Get(wire.HeaderIdempotencyKey))
		}
	})
}

func TestPartsAreTheSameCallAsBase64(t *testing.T) {
	front := servicetest.Start(t, service.Config{})
	proxy := &lossyProxy{random: rand.New(rand.NewPCG(4, 8))}
	c := connect(t, proxy.start(t, front.URL), servicetest.AddClient(t, front.Store, "shop", servicetest.Unlimited()))
	document := withFiles(t)
	inBase64, err := json.Marshal(document)
	require.NoError(t, err)
	named := client.JSON(`{"title": "T", "files": [{"name": "a.txt", "part": "a"}]}`)

	first, err := c.IssueBatch(t.Context(), []client.Source{document, named, document}, client.WithKey("k"), client.WithPart("a", []byte("a")))
	require.NoError(t, err)
	small := client.Document{Title: "T", Files: document.Files[2:]}
	again, err := c.IssueBatch(t.Context(), []client.Source{client.JSON(inBase64), small, client.JSON(inBase64)}, client.WithKey("k"))
	require.NoError(t, err)
	assert.True(t, again.Replayed)
	assert.Equal(t, first.Results, again.Results)

	usage, err := c.Usage(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 3, usage.Charged)
}
