package fonts

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryBuiltInFileIsSoundAndUsed(t *testing.T) {
	faces := map[uint64]bool{}
	for _, family := range slices.Concat(Scripts, slices.Collect(maps.Values(rareScripts)), Symbols, []*Family{Sans, Mono, Simplified, Traditional, Japanese, Korean}) {
		faces[family.Regular().ID], faces[family.Bold().ID] = true, true
	}
	stored, err := files.ReadDir("files")
	require.NoError(t, err)
	assert.Len(t, faces, len(stored))
}
