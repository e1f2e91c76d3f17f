// Package openapi describes the HTTP API in OpenAPI 3.1. Its schemas are generated from the types that the handlers use.
package openapi

import (
	"cmp"
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"vidimus/api/wire"
	"vidimus/evidence"
)

const (
	schemaPrefix = "#/components/schemas/"
	mediaJSON    = "application/json"
	mediaPDF     = "application/pdf"
)

// Describe returns the description as JSON. Without a public URL, its server is wherever it was fetched from.
func Describe(publicURL string) ([]byte, error) {
	d := describer{huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer)}
	description := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Vidimus", Version: "1",
			Description: "Send the facts of something that happened, and get back a sealed archival PDF.",
			License:     &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
		},
		Servers:  []*huma.Server{{URL: cmp.Or(publicURL, "/")}},
		Security: []map[string][]string{{"oauth": {}}},
		Paths:    d.evidencePaths(),
		Webhooks: map[string]*huma.PathItem{"evidence": {Post: d.webhook()}},
		Components: &huma.Components{
			Schemas: d.registry,
			SecuritySchemes: map[string]*huma.SecurityScheme{"oauth": {Type: "oauth2", Flows: &huma.OAuthFlows{
				ClientCredentials: &huma.OAuthFlow{TokenURL: publicURL + wire.PathToken, Scopes: scopeMeanings},
			}}},
		},
	}
	d.addRecordPaths(description.Paths)
	d.addExportPath(description.Paths)
	d.addOpenPaths(description.Paths)
	if err := d.finishSchemas(); err != nil {
		return nil, err
	}
	return json.MarshalIndent(description, "", "  ")
}

// A describer collects the schemas that operations refer to.
type describer struct{ registry huma.Registry }

func (d describer) finishSchemas() error {
	schemas := d.registry.Map()
	for _, schema := range schemas {
		schema.AdditionalProperties = nil // answers may gain members
	}
	code := schemas["Problem"].Properties["code"]
	for _, kind := range wire.Kinds {
		code.Enum = append(code.Enum, kind.Code)
	}

	var keywords map[string]json.RawMessage
	if err := json.Unmarshal(evidence.Schema(), &keywords); err != nil {
		return err
	}
	schemas["Document"] = &huma.Schema{Extensions: map[string]any{}}
	for keyword, value := range keywords {
		schemas["Document"].Extensions[keyword] = value
	}
	schemas["Batch"] = &huma.Schema{
		Type: huma.TypeObject, Required: []string{"documents"}, AdditionalProperties: false,
		Properties: map[string]*huma.Schema{"documents": {
			Type: huma.TypeArray, Items: named("Document"), MinItems: new(1), MaxItems: new(evidence.MaxBatchDocuments),
		}},
	}
	return nil
}

// body describes JSON of the example's type.
func body[T any](d describer, mediaType string, example T) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: d.registry.Schema(reflect.TypeFor[T](), true, ""), Example: example}}
}

func named(schema string) *huma.Schema { return &huma.Schema{Ref: schemaPrefix + schema} }

func text() *huma.Schema { return &huma.Schema{Type: huma.TypeString} }

func pdfFile() map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaPDF: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
}

func plain(mediaType string) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: text()}}
}

func parameter(in, name, description string) *huma.Param {
	return &huma.Param{In: in, Name: name, Description: description, Required: in == "path", Schema: text()}
}

func required(p *huma.Param) *huma.Param {
	p.Required = true
	return p
}

var headerMeanings = map[string]string{
	"RateLimit":           `What is left of each counter, and the seconds until it restarts: "evidence";r=12;t=31`,
	"RateLimit-Policy":    `Each counter's limit and window: "evidence";q=60;w=60`,
	"Retry-After":         "Seconds to wait; never 0.",
	"Location":            "The path of the result or, with a PDF, of the file.",
	"Content-Disposition": "A file name, made of the reference or the title and the end of the id.",
	"ETag":                "The PDF's SHA-256, quoted.",
	wire.HeaderReplayed:   "true if the key was known.",
	wire.HeaderCached:     "true if the evidence came from the cache.",
	wire.HeaderPages:      "How many pages the PDF has.",
	wire.HeaderWarnings:   "The warnings that the evidence would have, as a JSON array of strings.",
	wire.HeaderRequestID:  "Names this request in the service's log.",
}

func header(name string) *huma.Param {
	return &huma.Param{Description: headerMeanings[name], Schema: text()}
}

// answer describes a response of a counted route.
func answer(description string, content map[string]*huma.MediaType, headers ...string) *huma.Response {
	response := &huma.Response{Description: description, Content: content, Headers: map[string]*huma.Param{}}
	for _, name := range append(headers, "RateLimit", "RateLimit-Policy", wire.HeaderRequestID) {
		response.Headers[name] = header(name)
	}
	return response
}
