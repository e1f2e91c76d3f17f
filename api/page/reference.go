package page

import (
	"encoding/json/jsontext"
	"html/template"
	"slices"
	"strings"

	"vidimus/api/wire"
	"vidimus/scope"
)

// Reference is the API reference, drawn from an OpenAPI description.
type Reference struct {
	Summary  string
	Document string        // an example, for the first call
	Chapters template.HTML // nearly all of the page, which is the same for every visitor
}

type chapter struct {
	Title, Text string
	Operations  []*operation
}

// NewReference reads a description. Its links lead to paths under base.
func NewReference(source []byte, base string) (*Reference, error) {
	d, err := readDescription(source)
	if err != nil {
		return nil, err
	}
	reference := &Reference{Summary: d.Info.Description}
	for _, named := range d.Components.Schemas {
		if named.Name == "Document" {
			reference.Document = indented(named.Value.Examples[0])
		}
	}
	html, err := render("chapters", struct {
		Base     string
		Chapters []chapter
		Schemas  ordered[*schema]
		Headers  map[string]string
	}{base, d.chapters(), d.Components.Schemas, d.headers()})
	reference.Chapters = template.HTML(html)
	return reference, err
}

// chapters sorts the operations by what they need, which is also the order in which a newcomer needs them.
func (d description) chapters() []chapter {
	rest := operations(d.Paths)
	take := func(wanted func(*operation) bool) (taken []*operation) {
		taken = slices.DeleteFunc(slices.Clone(rest), func(o *operation) bool { return !wanted(o) })
		rest = slices.DeleteFunc(rest, wanted)
		return taken
	}
	chapters := []chapter{{Title: "Tokens", Operations: take(func(o *operation) bool { return o.Path == wire.PathToken })}}
	for _, name := range scope.All.Names() {
		chapters = append(chapters, chapter{
			"Scope " + name, d.Components.SecuritySchemes.OAuth.Flows.ClientCredentials.Scopes[name],
			take(func(o *operation) bool { return o.Scope() == name }),
		})
	}
	webhooks := operations(d.Webhooks)
	for _, webhook := range webhooks {
		webhook.Path = "your webhook URL"
	}
	return append(chapters, chapter{Title: "Open to anyone", Operations: rest}, chapter{Title: "Webhooks", Operations: webhooks})
}

func operations(paths ordered[ordered[*operation]]) (all []*operation) {
	for _, path := range paths {
		for _, method := range path.Value {
			method.Value.Method, method.Value.Path = strings.ToUpper(method.Name), path.Name
			all = append(all, method.Value)
		}
	}
	return all
}

// headers gives the meaning of each header that an answer may have.
func (d description) headers() map[string]string {
	meanings := map[string]string{}
	for _, o := range operations(d.Paths) {
		for _, answer := range o.Responses {
			for _, header := range answer.Value.Headers {
				meanings[header.Name] = header.Value.Description
			}
		}
	}
	return meanings
}

func indented(example jsontext.Value) string {
	example = example.Clone()
	_ = example.Indent(jsontext.WithIndent("  ")) // it was read as JSON
	return string(example)
}

// Indented returns the example as people read it.
func (m media) Indented() string { return indented(m.Example) }

// Reference draws the API reference, with a first call to the service at origin.
func (v Visit) Reference(reference *Reference, origin string) ([]byte, error) {
	return render("reference.html", struct {
		frame
		*Reference
		TokenURL, EvidenceURL string
	}{v.english("API reference"), reference, origin + wire.PathToken, origin + wire.PathEvidence})
}

// Problem explains a kind of problem. The detail is that of the visitor's own request, if it met the problem.
func (v Visit) Problem(kind wire.Kind, detail string) ([]byte, error) {
	return render("problem.html", struct {
		frame
		Kind   wire.Kind
		Detail string
	}{v.english(kind.Title), kind, detail})
}
