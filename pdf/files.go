package pdf

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"vidimus/evidence"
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
	columns := []flow.Column{{Head: c.labels.File}, {Head: c.labels.Size, Align: flow.End}}
	if !slices.ContainsFunc(files, func(file evidence.File) bool { return file.Size >= 0 }) {
		columns = columns[:1]
	}
	table := c.table(len(files), columns...)
	table.Cell = func(row, column int) (main, note flow.Span) {
		file := &files[row]
		if column == 0 {
			details := strings.TrimSuffix(digestOf(file)+"\n"+file.MediaType, "\n")
			return flow.Span{Text: file.Name, Style: &strongStyle}, flow.Span{Text: details, Style: &digestStyle}
		}
		if file.Size >= 0 {
			main = flow.Span{Text: strconv.FormatInt(file.Size, 10), Style: &cellStyle}
		}
		if file.Embedded {
			note = flow.Span{Text: c.labels.Embedded, Style: &labelStyle}
		}
		return main, note
	}
	c.Table(table, tag.Root)
}

func digestOf(file *evidence.File) string { return "SHA-256 " + hex.EncodeToString(file.SHA256[:]) }

// listAttachments names the files to embed. The document comes first, so that no other can take its name.
func (c *composer) listAttachments() {
	base := c.shown.base
	c.attachments = []archive.Attachment{
		{Name: "evidence.json", MediaType: "application/json", Description: c.labels.EvidenceJSON, Source: base == nil, Content: c.doc.JSON},
	}
	places := map[int]int{} // of the document's files among the attachments
	for i := range c.doc.Files {
		if file := &c.doc.Files[i]; file.Embedded && (base == nil || file != base.file) {
			places[i] = len(c.attachments)
			c.attachments = append(c.attachments, archive.Attachment{
				Name: file.Name, MediaType: file.MediaType, Description: digestOf(file), Content: file.Content,
			})
		}
	}
	c.File.NameAttachments(c.attachments)
	for _, s := range c.shown.all() {
		if place, embedded := places[s.index]; embedded {
			s.attachment = c.attachments[place].Name
		}
	}
}
