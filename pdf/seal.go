package pdf

import (
	"math"

	"vidimus/evidence"
	"vidimus/evidence/picture"
	"vidimus/pdf/canvas"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// sealBlock draws what the service itself says. No document can imitate it: it comes before the title, and its band
// runs off the edges of the page, while all that a document sends stays inside the margins.
func (c *composer) sealBlock(logo *picture.Picture) {
	block := c.tags.Add(tag.Root, tag.Division)
	c.letterhead(block, logo)

	const padding, codeSize, widestField = 11, 74, 190
	r := c.NewRow()
	r.Top, r.Bottom, r.Decorate = padding, padding+1, c.band

	fields := c.tags.Add(block, tag.List)
	id, at := c.Shape(c.issue.ID, &codeStyle), c.Shape(c.time(evidence.Time{Second: c.issue.SealedAt}), &cellStyle)
	fieldsWidth := math.Ceil(min(max(id.Width, at.Width), widestField))
	r.Cell(0, fieldsWidth, flow.Start)
	c.shapedField(r, fields, c.Shape(c.labels.EvidenceID, &labelStyle), id, &codeStyle)
	c.shapedField(r.Gap(3), fields, c.Shape(c.labels.SealedAt, &labelStyle), at, &cellStyle)
	if c.issue.Client != "" {
		c.field(r.Gap(3), fields, c.labels.SubmittedBy, c.issue.Client, &cellStyle)
	}

	code, hasCode := qrCode(c.issue.VerifyURL)
	x := fieldsWidth + 1.5*gutter
	width := c.Width - x
	if hasCode {
		width -= codeSize + gutter
	}
	r.Cell(x, width, flow.Start).Text(c.whatTheSealProves(), &sealStyle, c.tags.Add(block, tag.Paragraph))
	if c.issue.VerifyURL != "" {
		paragraph := c.tags.Add(block, tag.Paragraph)
		r.Gap(4).Text(c.labels.Verify, &labelStyle, c.tags.Add(paragraph, tag.Span)).Link(c.issue.VerifyURL, &c.theme.link, paragraph)
	}
	if hasCode {
		r.Cell(c.Width-codeSize, codeSize, flow.End).Gap(3)
		r.Figure(flow.Figure{Width: codeSize, Height: codeSize, Alt: c.labels.QRCode, AppendDrawing: code.appendDrawing}, block)
	}
	c.Place(r)
}

func (c *composer) whatTheSealProves() string {
	proves, clock := c.labels.Proves, c.labels.OwnClock
	if c.issue.Offline {
		proves = c.labels.ProvesOffline
	}
	if c.issue.Level != "" && c.issue.Level != "B-B" {
		clock = c.labels.Timestamped
	}
	return proves + " " + clock
}

// letterhead draws the brand, and what kind of file this is.
func (c *composer) letterhead(block tag.Element, logo *picture.Picture) {
	const height, emblemRoom = logoHeight, 23
	badgeText := c.labels.Seal
	if c.issue.Offline {
		badgeText += " · " + c.labels.IssuedOffline
	}
	badge := c.Shape(badgeText, &c.theme.badge)
	badgeWidth := min(badge.Width, c.Width-emblemRoom)

	r := c.NewRow()
	var x, badgeX float64
	if logo != nil {
		figure := c.figure(c.embed(*logo), logoWidth, logoHeight, math.Inf(1), c.labels.Logo)
		r.Cell(0, figure.Width, flow.Start).Gap((height-figure.Height)/2).Figure(figure, block)
		x = figure.Width + 10
	}
	if logo != nil || c.issue.Brand.Name != "" {
		badgeWidth = min(badgeWidth, c.Width/2)
		badgeX = c.Width - badgeWidth - emblemRoom
	}
	if name := c.issue.Brand.Name; name != "" {
		r.Cell(x, badgeX-x-gutter, flow.Start).Gap((height-nameStyle.Leading)/2).Text(name, &nameStyle, c.tags.Add(block, tag.Paragraph))
	}
	r.Cell(badgeX+emblemRoom, badgeWidth, flow.Start).Gap((height - c.theme.badge.Leading) / 2)
	r.Shaped(badge, &c.theme.badge, c.tags.Add(block, tag.Paragraph))
	r.MinHeight, r.Bottom = height, 10
	r.Decorate = func(f flow.Fragment) {
		if f.First {
			c.Fill(-flow.Margin, 0, c.Width+2*flow.Margin, 6, c.theme.brand)
			c.emblem(c.Left(badgeX+8.5, 0), f.Top+height/2)
		}
	}
	c.Place(r)
}

func (c *composer) band(f flow.Fragment) {
	c.tint(f)
	c.bandEdge(f.Top)
	c.bandEdge(f.Bottom)
}

func (c *composer) tint(f flow.Fragment) {
	c.Fill(-flow.Margin, f.Top, c.Width+2*flow.Margin, f.Bottom-f.Top, c.theme.tint)
}

// bandEdge marks the band on a copy that has lost the tint.
func (c *composer) bandEdge(y float64) {
	c.Canvas.Line(0, y, c.Width+2*flow.Margin, y, ruleWidth, c.theme.accent.Mix(canvas.White, 0.65))
}

// emblem draws a padlock in a disc. It is no tick, since a page cannot vouch for itself.
func (c *composer) emblem(x, y float64) {
	c.Canvas.Dot(x, y, 17, c.theme.accent)
	c.Canvas.Line(x, y-2.2, x, y, 5.6, canvas.White)
	c.Canvas.Line(x, y-2.2, x, y, 3.4, c.theme.accent)
	c.Canvas.Fill(x-3.8, y-1.2, 7.6, 5.6, canvas.White)
	c.Canvas.Line(x, y+1, x, y+2.2, 1.3, c.theme.accent)
}
