package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestListingExtractedFilesTakesMemoryInProportion(t *testing.T) {
	report := fileReport{Extracted: slices.Repeat([]string{"facts/a.txt"}, 5000)}
	var text string
	result := testing.Benchmark(func(b *testing.B) {
		for b.Loop() {
			text = verifyCommand{}.format(report)
		}
	})
	require.Equal(t, len(report.Extracted), strings.Count(text, "Extracted"))
	require.Less(t, result.AllocedBytesPerOp(), int64(50*len(text)))
}
