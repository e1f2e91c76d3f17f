package pdf

import (
	"vidimus/pdf/canvas"
	"vidimus/pdf/flow"
	"vidimus/pdf/typeset"
)

// Text is in pure greys, which print sharply. The lightest has a contrast of 5.7 to 1 on white.
var (
	ink      = canvas.Color{R: 26, G: 26, B: 26}
	muted    = canvas.Color{R: 102, G: 102, B: 102}
	hairline = canvas.Color{R: 221, G: 221, B: 221}
	navy     = canvas.Color{R: 0x17, G: 0x41, B: 0x82}
	green    = canvas.Color{R: 0x17, G: 0x75, B: 0x45}
	red      = canvas.Color{R: 0xb4, G: 0x23, B: 0x18}
)

var (
	titleStyle   = flow.Style{Face: typeset.Bold, Size: 22, Leading: 31, Color: ink}
	summaryStyle = flow.Style{Size: 10.5, Leading: 16, Color: ink}
	nameStyle    = flow.Style{Face: typeset.Bold, Size: 11, Leading: 16, Color: ink}
	proseStyle   = flow.Style{Size: 10, Leading: 15, Color: ink}
	valueStyle   = flow.Style{Size: 9.5, Leading: 14, Color: ink}
	cellStyle    = flow.Style{Size: 9, Leading: 13, Color: ink}
	strongStyle  = flow.Style{Face: typeset.Bold, Size: 9, Leading: 13, Color: ink}
	quietStyle   = flow.Style{Size: 8.5, Leading: 13, Color: muted}
	noteStyle    = flow.Style{Size: 8.5, Leading: 12, Color: muted}
	labelStyle   = flow.Style{Size: 8, Leading: 12, Color: muted, Label: true}
	termStyle    = flow.Style{Size: 8, Leading: 13, Color: muted, Label: true} // a label beside its value
	codeStyle    = flow.Style{Face: typeset.Mono, Size: 8.5, Leading: 13, Color: ink}
	digestStyle  = flow.Style{Face: typeset.Mono, Size: 7.5, Leading: 12, Color: muted}
	smallStyle   = flow.Style{Size: 7.5, Leading: 11, Color: muted}
	sealStyle    = flow.Style{Size: 7.5, Leading: 11, Color: canvas.Color{R: 64, G: 64, B: 64}}
	passedStyle  = flow.Style{Face: typeset.Bold, Size: 9, Leading: 13, Color: green}
	failedStyle  = flow.Style{Face: typeset.Bold, Size: 9, Leading: 13, Color: red}
	unknownStyle = flow.Style{Face: typeset.Bold, Size: 9, Leading: 13, Color: muted}
)

const (
	blockSpace = 20 // above a heading
	partSpace  = 8  // between the parts of a block
	gutter     = 14
	ruleWidth  = 0.5
)

// theme is what follows from the brand's colour. Package flow makes text and lines fit for a fax; what is filled is chosen here.
type theme struct {
	brand   canvas.Color
	accent  canvas.Color // the brand's colour, dark enough to read on white
	tint    canvas.Color
	alarm   canvas.Color
	heading flow.Style
	link    flow.Style
	badge   flow.Style
	role    flow.Style

	codeSize float64 // of the QR code
}

func newTheme(brand canvas.Color, fax bool) theme {
	paleness, headingSize, codeSize, alarm := 0.93, 12.0, 62.0, red
	if fax { // where other text is as large as a heading otherwise is
		brand, paleness, headingSize, codeSize, alarm = canvas.Black, 1, 15, 108, canvas.Black
	}
	accent := brand
	for accent.Luminance() > 0.15 { // a contrast of 4.5 to 1, on the tint too
		accent = accent.Mix(canvas.Black, 0.05)
	}
	return theme{
		brand:   brand,
		accent:  accent,
		tint:    accent.Mix(canvas.White, paleness),
		alarm:   alarm,
		heading: flow.Style{Face: typeset.Bold, Size: headingSize, Leading: headingSize + 5, Color: accent},
		badge:   flow.Style{Face: typeset.Bold, Size: 9.5, Leading: 14, Color: accent},
		link:    flow.Style{Size: 7.5, Leading: 11, Color: accent},
		role:    flow.Style{Size: 8.5, Leading: 12, Color: accent},

		codeSize: codeSize,
	}
}
