package report

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
)

// Charted is the name of the table that the manual's chart shows.
const Charted = "peers"

// chart draws the first figure of each row as a bar from zero, the shortest first.
func (t *Table) chart() []byte {
	const width, labelsEnd, longestBar, top, step = 780, 270, 440.0, 48, 28
	rows := slices.SortedStableFunc(slices.Values(t.Rows), func(a, b Row) int { return cmp.Compare(a.Figures[0], b.Figures[0]) })
	title := html.EscapeString(fmt.Sprintf("%s %s; less is better.", t.Title, t.Figures[0]))
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" role="img" font-family="sans-serif" font-size="13">
<title>%s</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="16" y="28" font-size="14" font-weight="bold">%[3]s</text>
`, width, top+len(rows)*step+10, title)
	for i, row := range rows {
		label, color := strings.ReplaceAll(row.Labels[0], "`", ""), "#a3abb5"
		if strings.HasPrefix(label, "Vidimus") {
			color = "#1f5fa8"
		}
		y, length := top+i*step, longestBar*row.Figures[0]/rows[len(rows)-1].Figures[0]
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`, labelsEnd-10, y+14, html.EscapeString(label))
		svg = fmt.Appendf(svg, `<rect x="%d" y="%d" width="%.1f" height="19" fill="%s"/>`, labelsEnd, y, length, color)
		svg = fmt.Appendf(svg, `<text x="%.1f" y="%d">%s</text>`+"\n", labelsEnd+length+6, y+14, Format(row.Figures[0]))
	}
	return append(svg, "</svg>\n"...)
}
