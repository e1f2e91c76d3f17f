package report

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestFormat(t *testing.T) {
	for figure, text := range map[float64]string{0: "0", 7: "7", 0.04567: "0.0457", 1.8: "1.80", -12.34: "-12.3", 12345.6: "12,346"} {
		assert.Equal(t, text, Format(figure))
	}
}

func TestTargetsAreJudgedBeforeRounding(t *testing.T) {
	table := Targets("targets", "Title.")
	table.AtLeast("Speed", 7, 7)
	results := Results{Tables: []*Table{table}}
	assert.False(t, results.Missed())
	table.AtMost("Size", 80, 80.01)
	assert.True(t, results.Missed())
	assert.Equal(t, `Title.

| What  | Target | Measured | Result |
| ----- | ------ | -------: | ------ |
| Speed | ≥ 7    |        7 | met    |
| Size  | ≤ 80   |     80.0 | MISSED |
`, table.Markdown())
}

func TestChartBarsAreInProportion(t *testing.T) {
	table := Table{Title: "A & B", Figures: []string{"ms"}}
	table.Add([]string{"<slow>"}, 8)
	table.Add([]string{"fast"}, 2)
	var svg struct {
		Rects []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
	}
	require.NoError(t, xml.Unmarshal(table.chart(), &svg))
	require.Len(t, svg.Rects, 3)
	assert.Equal(t, []string{"110.0", "440.0"}, []string{svg.Rects[1].Width, svg.Rects[2].Width})
}

func TestTheManualShowsTheCommittedResults(t *testing.T) {
	root := testenv.Root(t)
	files, err := manual(root)
	require.NoError(t, err)
	require.Len(t, files, 2)
	for path, want := range files {
		got, err := os.ReadFile(filepath.Join(root, path))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "run `make bench-docs`")
	}
}
