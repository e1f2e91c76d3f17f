package main

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALogoThatCannotBeDrawnIsRefused(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 64, 64))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var whole bytes.Buffer
	require.NoError(t, jpeg.Encode(&whole, noise, nil))
	dir := t.TempDir()
	logo := filepath.Join(dir, "cut.jpg")
	require.NoError(t, os.WriteFile(logo, append(whole.Bytes()[:whole.Len()/2], 0xff, 0xd9), 0o600))

	for _, args := range [][]string{{"client", "add", "shop"}, {"client", "set", "shop"}, {"render", "a.json", "-o", filepath.Join(dir, "a.pdf")}} {
		command, err := newParser(t.Context(), &commands{}).Parse(append(args, "--logo", logo, "--data", dir))
		require.NoError(t, err)
		assert.ErrorContains(t, command.Run(), "is a JPEG that does not decode", args)
	}
}
