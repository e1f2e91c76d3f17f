package client_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/client"
)

func TestPreview(t *testing.T) {
	document := client.JSON(`{"title": "Draft \u0007", "files": [{"name": "a.txt", "part": "notes"}]}`)
	preview, err := exampleClient.Preview(t.Context(), document, client.WithPart("notes", []byte("Notes")))
	require.NoError(t, err)
	assert.True(t, bytes.HasPrefix(preview.PDF, []byte("%PDF-")))
	assert.Equal(t, 1, preview.Pages)
	require.Len(t, preview.Warnings, 1)
	assert.Contains(t, preview.Warnings[0], "U+0007")

	_, err = exampleClient.Preview(t.Context(), document)
	assert.ErrorIs(t, err, client.ErrInvalidDocument)
}
