package evidence

import (
	"fmt"
	"strconv"
	"time"

	"golang.org/x/text/language"
)

// These tables are the document's grammar: the parser, its messages and the JSON Schema all come from them.

var batchShape = (&object[Batch]{
	noun: "a batch",
	members: []member[Batch]{
		required("documents", listOf(documentShape, countDocument), func(b *Batch) *[]*Document { return &b.Documents },
			"From 1 to 100 documents. All are issued, or none."),
	},
	check: func(p *parser, batch *Batch, members givenMembers) {
		if len(batch.Documents) == 0 {
			p.addErrorIn(members, "documents", "is empty; a batch needs at least one document")
		}
		batch.Fingerprint = p.canonical.digest()
	},
}).shape()

var documentShape = asDocument((&object[Document]{noun: "a document", members: []member[Document]{
	required("title", nameShape, func(d *Document) *string { return &d.Title },
		"What the evidence is of."),
	optional("summary", textShape, func(d *Document) *string { return &d.Summary },
		"What happened, in a few sentences."),
	optional("reference", referenceShape, func(d *Document) *string { return &d.Reference },
		"Your own id for the matter. Evidence can be listed by it."),
	optional("language", languageShape, func(d *Document) *language.Tag { return &d.Language },
		"A BCP 47 tag; en by default. The service's own labels follow it, or are English with a warning."),
	optional("time_zone", zoneShape, func(d *Document) **time.Location { return &d.Zone },
		"The IANA time zone that times are printed in; UTC by default."),
	optional("paper", oneOf(A4, Letter), func(d *Document) *Paper { return &d.Paper },
		"The size of the pages; A4 by default."),
	optional("facts", factsShape, func(d *Document) *[]Fact { return &d.Facts },
		"The main facts."),
	optional("parties", listOf(partyShape, countRow), func(d *Document) *[]Party { return &d.Parties },
		"Who took part."),
	optional("files", listOf(fileShape, countRow), func(d *Document) *[]File { return &d.Files },
		"Files that are named by their sha256, or embedded with their content. The pages of a PDF can be shown."),
	optional("checks", listOf(checkShape, countRow), func(d *Document) *[]Check { return &d.Checks },
		"What was checked, and how it came out."),
	optional("events", listOf(eventShape, countRow), func(d *Document) *[]Event { return &d.Events },
		"The timeline, drawn in the order sent."),
	optional("sections", listOf(sectionShape, countSection), func(d *Document) *[]Section { return &d.Sections },
		"Free blocks of text, facts, a table and an image."),
	optional("data", dataShape, func(d *Document) *bool { return &d.HasData },
		"Any JSON. It is embedded and signed, but not drawn."),
	optional("output", outputShape, func(d *Document) *Output { return &d.Output },
		"How the file is to be made."),
	optional("brand", brandShape, func(d *Document) *string { return &d.Brand },
		"The name of one of the client's brands, to head the pages in the place of the client's own."),
	optional("record", recordShape, func(d *Document) *Record { return &d.Record },
		"Tags, and dates for keeping and erasing. It is for the service alone, and is never in the PDF."),
}}).shape())

var outputShape = (&object[Output]{noun: "the output", members: []member[Output]{
	optional("order", orderShape, func(o *Output) *[]Block { return &o.Order },
		"The blocks to draw first. The rest follow as usual."),
	optional("style", oneOf(Screen, Fax), func(o *Output) *Style { return &o.Style },
		"screen by default. fax is black on white, with no text under 12 points."),
	optional("stamp", booleanShape, func(o *Output) *bool { return &o.Stamp },
		"true prints the evidence id in the margin of each page that is shown before."),
	optional("image_dpi", limitShape(72, "dots per inch", "300"), func(o *Output) *int { return &o.ImageDPI },
		"Images are reduced to at most this resolution as drawn."),
	optional("max_bytes", limitShape(1000, "bytes", "4500000"), func(o *Output) *int { return &o.MaxBytes },
		"The most bytes of the sealed file. Images are reduced to fit, but never below legibility."),
	optional("max_pages", limitShape(1, "pages", "18"), func(o *Output) *int { return &o.MaxPages },
		"The most pages of the sealed file."),
}}).shape()

var factsShape = listOf((&object[Fact]{
	noun: "a fact",
	members: []member[Fact]{
		required("label", textShape, func(f *Fact) *string { return &f.Label }, "What the value is."),
		optional("value", valueShape, func(f *Fact) *Value { return &f.Value }, "A number appears exactly as written."),
		optional("time", pointerTo(timeShape), func(f *Fact) **Time { return &f.Time },
			"In the place of a value: a time, which is read and printed like an event's."),
	},
	check: func(p *parser, _ *Fact, members givenMembers) {
		if members.has("time") && members.has("value") {
			p.addErrorIn(members, "time", `stands in the place of "value"; send only one of them`)
		}
	},
}).shape(), countRow)

var partyShape = (&object[Party]{noun: "a party", members: []member[Party]{
	required("name", textShape, func(p *Party) *string { return &p.Name }, "A person or an organisation."),
	optional("role", textShape, func(p *Party) *string { return &p.Role }, "Their part in the matter."),
	optional("facts", factsShape, func(p *Party) *[]Fact { return &p.Facts }, "What is known of them."),
	optional("image", imageShape, func(p *Party) **Image { return &p.Image }, "A drawn signature, say."),
}}).shape()

var checkShape = (&object[Check]{noun: "a check", members: []member[Check]{
	required("name", textShape, func(c *Check) *string { return &c.Name }, "What was checked."),
	required("result", oneOf(Passed, Failed, Unknown, NotApplicable), func(c *Check) *Result { return &c.Result }, "How it came out."),
	optional("detail", textShape, func(c *Check) *string { return &c.Detail }, "Why, or by what means."),
}}).shape()

var eventShape = (&object[Event]{noun: "an event", members: []member[Event]{
	required("at", timeShape, func(e *Event) *Time { return &e.At },
		"When, with an offset from UTC. A fraction of a second is kept."),
	optional("actor", textShape, func(e *Event) *string { return &e.Actor }, "Who did it."),
	required("action", textShape, func(e *Event) *string { return &e.Action }, "What happened."),
	optional("detail", textShape, func(e *Event) *string { return &e.Detail }, "An address or a device, say."),
}}).shape()

var sectionShape = (&object[Section]{noun: "a section", members: []member[Section]{
	optional("heading", textShape, func(s *Section) *string { return &s.Heading }, "Also a bookmark."),
	optional("text", textShape, func(s *Section) *string { return &s.Text }, "Plain text; line breaks are kept."),
	optional("facts", factsShape, func(s *Section) *[]Fact { return &s.Facts }, "Drawn after the text."),
	optional("table", pointerTo(tableShape), func(s *Section) **Table { return &s.Table }, "Drawn after the facts."),
	optional("image", imageShape, func(s *Section) **Image { return &s.Image }, "Drawn last, without its metadata."),
}}).shape()

var tableShape = (&object[Table]{
	noun: "a table",
	members: []member[Table]{
		required("columns", listOf(textShape, countCell), func(t *Table) *[]string { return &t.Columns },
			"The heads of the columns; at least one."),
		optional("rows", listOf(rowShape, countRow), func(t *Table) *[][]Value { return &t.Rows },
			"Each row has one cell for each column."),
	},
	check: checkTable,
}).shape()

func checkTable(p *parser, table *Table, members givenMembers) {
	if len(table.Columns) == 0 {
		p.addErrorIn(members, "columns", "is empty; a table needs at least one column")
		return
	}
	rows, _ := members.find("rows")
	for i, row := range table.Rows {
		if len(row) != len(table.Columns) && !p.stopped {
			p.addErrorAt(p.pointer().AppendToken(rows.spelling).AppendToken(strconv.Itoa(i)),
				fmt.Sprintf("must have one cell for each column, which is %d, not %d; null is an empty cell",
					len(table.Columns), len(row)))
		}
	}
}
