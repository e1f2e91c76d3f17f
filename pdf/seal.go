package pdf

import (
	"math"

	"vidimus/evidence/picture"
	"vidimus/pdf/canvas"
	"vidimus/pdf/flow"
	"vidimus/pdf/tag"
)

// sealBlock draws what the service itself says. No document can imitate it: it comes before the title, and its band
// runs off the edges of the page, while all that a document sends stays inside the margins.
func (c *composer) sealBlock(logo *picture.Picture) {
	c.turnForLog()
	block := c.tags.Add(tag.Root, tag.Division)
	c.letterhead(block, logo)

	const padding = 7
	r, width := c.NewRow(), c.Width
	r.Top, r.Bottom, r.Decorate = padding, padding, c.band
	if code, ok := qrCode(c.issue.VerifyURL); ok {
		size := c.theme.codeSize
		r.Cell(c.Width-size, size, flow.End).Gap(1)
		r.Figure(flow.Figure{Width: size, Height: size, Alt: c.labels.QRCode, AppendDrawing: code.appendDrawing}, block)
		width -= size + gutter
	}
	c.sealFields(r, width, c.tags.Add(block, tag.List))
	statement := c.unlessPreview(c.whatTheSealProves(), c.labels.PreviewNote, &sealStyle, width)
	r.Tier().Cell(0, width, flow.Start).Gap(3).Text(statement, &sealStyle, c.tags.Add(block, tag.Paragraph))
	if c.issue.VerifyURL != "" {
		c.verifyLink(r, width, c.tags.Add(block, tag.Paragraph))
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
	branded, room := logo != nil || c.issue.Brand.Name != "", c.Width-emblemRoom
	if branded {
		room = c.Width / 2
	}
	badge := c.Shape(c.unlessPreview(badgeText, c.previewBadge(), &c.theme.badge, room), &c.theme.badge)
	badgeWidth := min(badge.Width, room)

	r := c.NewRow()
	var x, badgeX float64
	if logo != nil {
		figure := c.figure(c.embed(*logo), logoWidth, logoHeight, math.Inf(1), c.labels.Logo)
		r.Cell(0, figure.Width, flow.Start).Gap((height-figure.Height)/2).Figure(figure, block)
		x = figure.Width + 10
	}
	if branded {
		badgeX = c.Width - badgeWidth - emblemRoom
	}
	if name := c.issue.Brand.Name; name != "" {
		r.Cell(x, badgeX-x-gutter, flow.Start).Gap((height-c.Drawn(&nameStyle).Leading)/2).Text(name, &nameStyle, c.tags.Add(block, tag.Paragraph))
	}
	r.Cell(badgeX+emblemRoom, badgeWidth, flow.Start).Gap((height - c.Drawn(&c.theme.badge).Leading) / 2)
	r.Shaped(badge, &c.theme.badge, c.tags.Add(block, tag.Paragraph))
	r.MinHeight, r.Bottom = height, 7
	r.Decorate = func(f flow.Fragment) {
		if f.First {
			c.Fill(-flow.Margin, 0, c.Width+2*flow.Margin, 6, c.theme.brand)
		}
		if f.First && !c.issue.Preview {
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
