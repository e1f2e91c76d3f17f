package pdf

import (
	"encoding/hex"
	"fmt"
	"hash"
	"strings"
	"time"

	"vidimus/pdf/canvas"
)

// Issue is what the service itself says about a document.
type Issue struct {
	ID        string
	SealedAt  time.Time
	Client    string // the operator's name for who submitted it
	Sealer    string // the subject of the signing certificate
	Offline   bool
	Preview   bool   // the file will not be sealed, and each page says so
	Statement bool   // the document is a StatementDocument, and no client's
	Level     string // of PAdES: "B-B", "B-T", "B-LT" or "B-LTA"
	Brand     Brand
	VerifyURL string // the public page of this evidence, or empty
	SealBytes int    // to leave free within the document's limit on bytes
}

// Brand is how a client's evidence looks. Any of it may be left out.
type Brand struct {
	Name  string
	Logo  []byte // PNG, JPEG, GIF, WebP, TIFF, BMP or SVG
	Color string // #rrggbb
}

// Validate reports why no document could be drawn with this brand.
func (b Brand) Validate() error {
	if _, err := b.color(); err != nil || len(b.Logo) == 0 {
		return err
	}
	_, err := prepareLogo(b.Logo)
	return err
}

func (b Brand) color() (canvas.Color, error) {
	if b.Color == "" {
		return navy, nil
	}
	digits, hashed := strings.CutPrefix(b.Color, "#")
	rgb, err := hex.DecodeString(digits)
	if !hashed || err != nil || len(rgb) != 3 {
		return canvas.Color{}, fmt.Errorf("the colour %q is not written like #174182", b.Color)
	}
	return canvas.Color{R: rgb[0], G: rgb[1], B: rgb[2]}, nil
}

// Output is a PDF that is ready to be sealed.
type Output struct {
	PDF      []byte
	Pages    int
	Warnings []string

	Submitted []PageRange // the pages that came from submitted PDFs, in order
	// The submitted PDF whose bytes begin the file, if one does.
	PrefixName string
	PrefixSize int
	PrefixHash hash.Cloner // a SHA-256 that has taken it in, or nil

	maxBytes int    // the document's limit, or 0
	largest  string // what took the most bytes
}

// PageRange is pages in a row, counted from 1.
type PageRange struct{ First, Last int }
