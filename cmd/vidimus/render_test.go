package main

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

// pictureBook returns a document that holds every form of picture.
func pictureBook(t *testing.T) []byte {
	var sections []string
	for _, extension := range []string{"png", "jpg", "gif", "webp"} {
		paths, err := filepath.Glob(filepath.Join(testenv.Root(t), "evidence", "picture", "testdata", "*."+extension))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			sections = append(sections, fmt.Sprintf(`{"image":{"alt":%q,"content":%q}}`,
				filepath.Base(path), base64.StdEncoding.EncodeToString(content)))
		}
	}
	return fmt.Appendf(nil, `{"title":"Pictures","sections":[%s]}`, strings.Join(sections, ","))
}

func TestRenderedPicturesConformAndStayPrivate(t *testing.T) {
	folder := t.TempDir()
	input, output := filepath.Join(folder, "pictures.json"), filepath.Join(folder, "pictures.pdf")
	require.NoError(t, os.WriteFile(input, pictureBook(t), 0o600))
	command := renderCommand{Documents: []string{input}, Output: output}
	command.Data, command.DisplayName = filepath.Join(folder, "data"), new("Example Ltd")
	require.NoError(t, command.Run(t.Context()))

	info, err := os.Stat(output)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	text, err := exec.Command(testenv.Program(t, "pdftotext"), output, "-").Output()
	require.NoError(t, err)
	assert.Contains(t, string(text), "Issued offline")
	assert.Contains(t, string(text), "Example Ltd")
	testenv.ValidatePDFs(t, filepath.Join(command.Data, "ca.pem"), output)
}
