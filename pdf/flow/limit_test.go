package flow

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence/picture"
	"vidimus/pdf/archive"
	"vidimus/pdf/tag"
	"vidimus/pdf/typeset"
)

func TestDrawingStopsOnceTheFileIsFull(t *testing.T) {
	const pages = 5000 // if all were drawn
	style := &Style{Size: 9, Leading: 13}
	for name, draw := range map[string]func(*Flow){
		"a table": func(f *Flow) {
			f.Table(&Table{
				Columns: make([]Column, 3), Rows: pages * 60, HeadStyle: style, Decorate: func(int, Fragment) {},
				Cell: func(int, int) (main, note Span) { return Span{Text: "cell", Style: style}, note },
			}, tag.Root)
		},
		"a paragraph": func(f *Flow) {
			f.Place(f.NewRow().Cell(0, f.Width, Start).Text(strings.Repeat("line\n", pages*60), style, f.File.Tags.Add(tag.Root, tag.Paragraph)))
		},
	} {
		var f Flow
		f.Text = new(typeset.Library).Begin("en")
		f.File.Start(nil, 595, 842)
		f.Start(595, 842)
		f.File.Expect(archive.MaxBytes, 0)
		f.File.AddImage(picture.Picture{Samples: picture.Samples{Data: make([]byte, archive.MaxBytes-archive.ReservedBytes-50_000)}})
		require.NoError(t, f.File.CheckSize())
		draw(&f)
		var tooLarge *archive.TooLargeError
		require.ErrorAs(t, f.File.CheckSize(), &tooLarge, name)
		assert.Less(t, tooLarge.Pages, pages/10, name)
		assert.Equal(t, "images", tooLarge.Largest)
	}
}
