package pdf

import (
	"slices"
	"strconv"
	"strings"

	"vidimus/evidence"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// opening draws the title, the summary and an overview: what happened, when, and how the checks came out.
func (c *composer) opening() {
	title := c.NewRow()
	title.Before, title.Bookmark = 16, c.doc.Title
	c.Place(title.Cell(0, c.Width, flow.Start).Text(c.doc.Title, &titleStyle, c.tags.Add(tag.Root, tag.Title)))
	if c.doc.Summary != "" {
		c.paragraph(c.doc.Summary, &summaryStyle, 4)
	}

	overview := make([]entry, 0, 4)
	add := func(label, value string) { overview = append(overview, entry{label, value, &strongStyle}) }
	if c.doc.Reference != "" {
		add(c.labels.Reference, c.doc.Reference)
	}
	if len(c.doc.Events) > 1 {
		add(c.labels.EarliestEvent, c.time(slices.MinFunc(c.doc.Events, compareEvents).At))
		add(c.labels.LatestEvent, c.time(slices.MaxFunc(c.doc.Events, compareEvents).At))
	}
	if len(c.doc.Checks) > 0 {
		add(c.labels.Checks, c.tally())
	}
	c.strip(overview)
}

// strip draws entries side by side, each as wide as it needs, with a bar before it.
func (c *composer) strip(entries []entry) {
	const inset, space = 8, 12
	if len(entries) == 0 {
		return
	}
	list := c.tags.Add(tag.Root, tag.List)
	for len(entries) > 0 {
		r := c.NewRow()
		starts := make([]float64, 0, len(entries))
		for x := 0.0; len(entries) > 0; entries = entries[1:] {
			label, value := c.shapeEntry(entries[0])
			width := min(max(label.Width, value.Width), c.Width-inset)
			if x+inset+width > c.Width {
				break
			}
			c.shapedField(r.Cell(x+inset, width, flow.Start), list, label, value, entries[0].style)
			starts = append(starts, x)
			x += float64(int(inset + width + space))
		}
		r.Before = 12
		r.Decorate = func(f flow.Fragment) {
			for _, x := range starts {
				c.Fill(x, f.Top+1, 1.5, f.Bottom-f.Top-1, c.theme.brand)
			}
		}
		c.Place(r)
	}
}

func compareEvents(a, b evidence.Event) int { return a.At.Compare(b.At) }

// tally counts the checks by their results, in a form that needs no plural.
func (c *composer) tally() string {
	var parts []string
	for _, result := range [...]evidence.Result{evidence.Passed, evidence.Failed, evidence.Unknown, evidence.NotApplicable} {
		count := 0
		for _, check := range c.doc.Checks {
			if check.Result == result {
				count++
			}
		}
		if count > 0 {
			parts = append(parts, c.result(result).Text+": "+strconv.Itoa(count))
		}
	}
	return strings.Join(parts, " · ")
}
