package pdf

import (
	"encoding/hex"
	"strconv"

	"vidimus/pdf/archive"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// files draws each file's name over its digest, beside its size.
func (c *composer) files() {
	files := c.doc.Files
	if len(files) == 0 {
		return
	}
	c.Keep(c.heading(c.labels.Files))
	table := c.table(len(files), flow.Column{Head: c.labels.File}, flow.Column{Head: c.labels.Size, Align: flow.End})
	table.Cell = func(row, column int) (main, note flow.Span) {
		file := &files[row]
		if column == 0 {
			return flow.Span{Text: file.Name, Style: &strongStyle}, flow.Span{Text: "SHA-256 " + hex.EncodeToString(file.SHA256[:]), Style: &digestStyle}
		}
		main, note = flow.Span{Style: &cellStyle}, flow.Span{Text: file.MediaType, Style: &labelStyle}
		if file.Size >= 0 {
			main.Text = strconv.FormatInt(file.Size, 10)
		}
		if file.Embedded && note.Text != "" {
			note.Text += "\n"
		}
		if file.Embedded {
			note.Text += c.labels.Embedded
		}
		return main, note
	}
	c.Table(table, tag.Root)
}

// attachments lists the files to embed. The document comes first, so that no other can take its name.
func (c *composer) attachments() []archive.Attachment {
	attachments := []archive.Attachment{
		{Name: "evidence.json", MediaType: "application/json", Description: c.labels.EvidenceJSON, Source: true, Content: c.doc.JSON},
	}
	for _, file := range c.doc.Files {
		if file.Embedded {
			attachments = append(attachments, archive.Attachment{
				Name: file.Name, MediaType: file.MediaType, Description: "SHA-256 " + hex.EncodeToString(file.SHA256[:]), Content: file.Content,
			})
		}
	}
	return attachments
}
