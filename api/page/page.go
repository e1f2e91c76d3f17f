// Package page draws the public page on which anyone can check a file.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"sync"
	"time"
)

var (
	//go:embed verify.html
	source string
	//go:embed style.css
	style string
	//go:embed drop.js
	script string
)

// Finding is what the page has to tell.
type Finding string

const (
	Welcome    Finding = "welcome"     // nothing was asked yet
	Record     Finding = "record"      // the id is of evidence issued here; no file was checked
	NoRecord   Finding = "no-record"   // the id is not
	Match      Finding = "match"       // the file was issued here
	OtherMatch Finding = "other-match" // it was, but under another id than the one asked about
	NoMatch    Finding = "no-match"    // it was not
	Error      Finding = "error"       // nothing could be checked
)

// View is all that the page may show. It has no place for a client's name or a document's content.
type View struct {
	Finding  Finding
	Base     string // the path under which the service is published, without a final slash
	ID       string // the evidence that the next upload is compared with, if any
	FileName string // as the visitor uploaded it
	SHA256   string
	SealedAt time.Time
	Erased   bool
	Message  string // of an Error
}

// IsVerdict reports whether the page judges a file.
func (v View) IsVerdict() bool {
	return v.Finding == Match || v.Finding == OtherMatch || v.Finding == NoMatch
}

var parsed = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("verify").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
	}).Parse(source))
})

// Render returns the page as HTML.
func Render(view View) ([]byte, error) {
	var html bytes.Buffer
	err := parsed().Execute(&html, view)
	return html.Bytes(), err
}

// Policy returns the page's Content-Security-Policy: its own style and script, and nothing from anywhere.
var Policy = sync.OnceValue(func() string {
	return "default-src 'none'; style-src " + hashSource(style) + "; script-src " + hashSource(script) +
		"; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
})

func hashSource(inline string) string {
	sum := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
