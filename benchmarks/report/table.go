// Package report holds measured figures as tables, and writes them as text, as JSON and into the manual.
package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Table is one measurement.
type Table struct {
	Name    string   `json:"name"`    // finds its place in the manual
	Title   string   `json:"title"`   // says how it was measured
	Labels  []string `json:"labels"`  // the heads of the text columns
	Figures []string `json:"figures"` // the heads of the number columns, with their units
	Rows    []Row    `json:"rows"`
	Notes   []string `json:"notes,omitempty"`
}

// Row is a line of a table.
type Row struct {
	Labels  []string  `json:"labels"`
	Figures []float64 `json:"figures"`
	Verdict string    `json:"verdict,omitempty"`
}

// The verdicts on a target.
const (
	Met    = "met"
	Missed = "MISSED"
)

// Add appends a row.
func (t *Table) Add(labels []string, figures ...float64) {
	t.Rows = append(t.Rows, Row{Labels: labels, Figures: figures})
}

// Note appends a sentence.
func (t *Table) Note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// Targets returns a table for AtLeast and AtMost.
func Targets(name, title string) *Table {
	return &Table{Name: name, Title: title, Labels: []string{"What", "Target"}, Figures: []string{"Measured"}}
}

// AtLeast judges a figure.
func (t *Table) AtLeast(what string, target, measured float64) {
	t.judge(what, "≥ "+Format(target), measured, measured >= target)
}

// AtMost judges a figure.
func (t *Table) AtMost(what string, target, measured float64) {
	t.judge(what, "≤ "+Format(target), measured, measured <= target)
}

func (t *Table) judge(what, target string, measured float64, met bool) {
	row := Row{Labels: []string{what, target}, Figures: []float64{measured}, Verdict: Missed}
	if met {
		row.Verdict = Met
	}
	t.Rows = append(t.Rows, row)
}

// Format gives three significant digits, or a whole number.
func Format(figure float64) string {
	if math.Abs(figure) >= 100 || figure == math.Trunc(figure) {
		return humanize.Comma(int64(math.Round(figure)))
	}
	return strconv.FormatFloat(figure, 'f', min(4, 2-int(math.Floor(math.Log10(math.Abs(figure))))), 64)
}

// Markdown has even columns, so that it also reads well in a terminal.
func (t *Table) Markdown() string {
	lines := t.cells()
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], 3, utf8.RuneCountInString(cell))
		}
	}
	isFigure := func(column int) bool { return column >= len(t.Labels) && column < len(t.Labels)+len(t.Figures) }
	rule := make([]string, len(widths))
	for i, width := range widths {
		if rule[i] = strings.Repeat("-", width); isFigure(i) {
			rule[i] = rule[i][1:] + ":"
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n", t.Title)
	for _, line := range slices.Insert(lines, 1, rule) {
		for i, cell := range line {
			if isFigure(i) {
				fmt.Fprintf(&text, "| %*s ", widths[i], cell)
			} else {
				fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
			}
		}
		text.WriteString("|\n")
	}
	if len(t.Notes) > 0 {
		fmt.Fprintf(&text, "\n%s\n", strings.Join(t.Notes, "\n"))
	}
	return text.String()
}

// cells leaves a row's first label out where it repeats the one above.
func (t *Table) cells() [][]string {
	lines := [][]string{slices.Concat(t.Labels, t.Figures)}
	for i, row := range t.Rows {
		line := slices.Clone(row.Labels)
		if i > 0 && line[0] == t.Rows[i-1].Labels[0] {
			line[0] = ""
		}
		for _, figure := range row.Figures {
			line = append(line, Format(figure))
		}
		if row.Verdict != "" {
			line = append(line, row.Verdict)
		}
		lines = append(lines, line)
	}
	if len(t.Rows) > 0 && t.Rows[0].Verdict != "" {
		lines[0] = append(lines[0], "Result")
	}
	return lines
}
