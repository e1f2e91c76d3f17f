// Package page draws what the service shows to browsers: the public check, the API reference and problems.
package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"net/url"
	"sync"
)

var (
	//go:embed *.html
	sources embed.FS
	//go:embed style.css
	style string
	//go:embed check.js
	script string
)

// Visit is what every page knows of its request.
type Visit struct {
	Base           string // the path under which the service is published, without a final slash
	ID             string // the evidence that the visitor's link names, if any
	Lang           string // the language that the visitor picked, if any
	AcceptLanguage string
}

// A frame is what the layout needs, and what each page's data embeds.
type frame struct {
	Visit
	*translation
	Title     string
	Languages []*translation // none on the pages for developers, which are in English
}

// translated frames a page in the reader's language, under the text with that key.
func (v Visit) translated(title Finding) frame {
	t := translationFor(v.Lang, v.AcceptLanguage)
	return frame{Visit: v, translation: t, Title: t.texts[string(title)], Languages: translations()}
}

func (v Visit) english(title string) frame {
	return frame{Visit: v, translation: translationFor(), Title: title}
}

// Query hands an id and a language on to the next page. Either may be empty.
func (frame) Query(id, lang string) template.URL {
	query := url.Values{}
	for name, value := range map[string]string{"id": id, "lang": lang} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return template.URL((&url.URL{RawQuery: query.Encode()}).String())
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
	}).ParseFS(sources, "*.html"))
})

func render[T any](name string, data T) ([]byte, error) {
	var html bytes.Buffer
	err := templates().ExecuteTemplate(&html, name, data)
	return html.Bytes(), err
}

// Policy returns the pages' Content-Security-Policy: their own style and script, and nothing from anywhere.
var Policy = sync.OnceValue(func() string {
	return "default-src 'none'; style-src " + hashSource(style) + "; script-src " + hashSource(script) +
		"; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
})

func hashSource(inline string) string {
	sum := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
