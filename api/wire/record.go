package wire

import "time"

// Routes.
const (
	PathBrands = "/api/v1/brands"
	PathLinks  = "/download" // followed by a link's secret
)

// How long a link lives, in seconds.
const (
	DefaultLinkLife = 7 * 24 * 60 * 60
	MaxLinkLife     = 90 * 24 * 60 * 60
)

// MaxReasonBytes is the longest reason for a hold.
const MaxReasonBytes = 1000

// LinkRequest is the optional body of a request for a link.
type LinkRequest struct {
	ExpiresIn *float64 `json:"expires_in,omitzero" minimum:"1" maximum:"7776000" doc:"Seconds: 7 days by default, and 90 at most."`
}

// Link lets anyone who has it download one PDF.
type Link struct {
	URL       string    `json:"url" format:"uri" doc:"Needs no token. It is a secret, and cannot be shown again."`
	ExpiresAt time.Time `json:"expires_at" doc:"It ends sooner if the evidence is erased, or the credential that asked is rotated, revoked or disabled."`
}

// Hold is the optional body of a legal hold.
type Hold struct {
	Reason string `json:"reason,omitzero" doc:"Up to 1,000 bytes. Results show it until the release; no log does."`
}

// Brand is a look that a document can choose by name. It takes nothing from the client's own.
type Brand struct {
	Name        string `json:"name,omitzero" doc:"As in the path. It may be left out of a request."`
	DisplayName string `json:"display_name,omitzero" doc:"The name at the head of the evidence."`
	Color       string `json:"color,omitzero" doc:"The accent colour, such as #1f4e79."`
	Logo        string `json:"logo,omitzero" doc:"Base64 or a data: URI of a PNG, JPEG, GIF, WebP, TIFF, BMP or SVG, up to 1 MiB. Listings leave it out."`
	LogoSHA256  string `json:"logo_sha256,omitzero" doc:"The digest of the logo, if there is one."`
}

// Brands is one page of a client's brands, by name.
type Brands struct {
	Items []Brand `json:"items" nullable:"false"`
	Next  *string `json:"next" doc:"The cursor of the next page, or null on the last."`
}
