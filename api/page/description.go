package page

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A description is as much of an OpenAPI file as the reference shows.
type description struct {
	Info       struct{ Description string }
	Paths      ordered[ordered[*operation]]
	Webhooks   ordered[ordered[*operation]]
	Components struct {
		Schemas         ordered[*schema]
		SecuritySchemes struct {
			OAuth struct {
				Flows struct {
					ClientCredentials struct{ Scopes map[string]string }
				}
			}
		}
	}
}

func readDescription(source []byte) (d description, err error) {
	err = json.Unmarshal(source, &d, json.MatchCaseInsensitiveNames(true))
	return d, err
}

type operation struct {
	OperationID, Summary, Description string
	Security                          []struct{ OAuth []string }
	Parameters                        []parameter
	RequestBody                       *struct{ Content ordered[media] }
	Responses                         ordered[response]

	Method, Path string `json:"-"`
}

// Scope is empty if the operation needs no token.
func (o *operation) Scope() string {
	if len(o.Security) == 0 {
		return ""
	}
	return strings.Join(o.Security[0].OAuth, " ")
}

type parameter struct {
	Name, In, Description string
	Required              bool
	Schema                *schema
}

type response struct {
	Description string
	Headers     ordered[parameter]
	Content     ordered[media]
}

type media struct {
	Schema   *schema
	Example  jsontext.Value
	Examples ordered[struct{ Value exampleProblem }]
}

type exampleProblem struct{ Type, Code, Detail string }

// Problems returns one example of each problem that the response stands for.
func (r response) Problems() (problems []exampleProblem) {
	for _, content := range r.Content {
		for _, example := range content.Value.Examples {
			problems = append(problems, example.Value.Value)
		}
	}
	return problems
}

type schema struct {
	Ref                                           string `json:"$ref"`
	Type                                          jsontext.Value
	Description, Format, ContentEncoding, Pattern string
	Enum, Examples                                []jsontext.Value
	Default, Minimum, Maximum, MaxItems           jsontext.Value
	Items                                         *schema
	Properties                                    ordered[*schema]
	Required                                      []string
	AdditionalProperties                          jsontext.Value
}

// Named returns the name of the shared schema that s is, or is a list of.
func (s *schema) Named() string {
	switch {
	case s.Items != nil:
		return s.Items.Named()
	case s.Ref != "":
		return path.Base(s.Ref)
	}
	return ""
}

// Words gives the type and its bounds, up to where Named goes on.
func (s *schema) Words() string {
	if s.Ref != "" {
		return ""
	}
	types := []string{strings.Trim(string(s.Type), `"`)}
	if s.Type.Kind() == '[' {
		_ = json.Unmarshal(s.Type, &types) // a type is a name or a list of names
	}
	words := []string{cmp.Or(strings.Join(types, " or "), "any value")}
	if s.Items != nil {
		return strings.Replace(words[0], "array", "list", 1) + optional(" of up to %s", s.MaxItems) + ", each " + s.Items.Words()
	}
	var values []string
	for _, value := range s.Enum {
		values = append(values, string(value))
	}
	words = append(words, s.Format, s.ContentEncoding, strings.Join(values, " | "), optional("matching %s", s.Pattern),
		optional("from %s", s.Minimum), optional("up to %s", s.Maximum), optional("by default %s", s.Default))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}

func optional[T string | jsontext.Value](format string, value T) string {
	if len(value) == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}

// Members lists an object's members, and theirs after each, under names such as facts[].label.
func (s *schema) Members() []parameter { return s.members("") }

func (s *schema) members(prefix string) (all []parameter) {
	if s.Items != nil {
		return s.Items.members(strings.TrimSuffix(prefix, ".") + "[].")
	}
	for _, property := range s.Properties {
		member := parameter{
			Name: prefix + property.Name, Description: property.Value.Description,
			Required: slices.Contains(s.Required, property.Name), Schema: property.Value,
		}
		all = append(append(all, member), property.Value.members(member.Name+".")...)
	}
	var others schema
	if json.Unmarshal(s.AdditionalProperties, &others, json.MatchCaseInsensitiveNames(true)) == nil { // or it is false, or absent
		all = append(all, parameter{Name: prefix + "*", Description: others.Description, Schema: &others})
	}
	return all
}

// ordered is a JSON object that keeps the order of its members.
type ordered[T any] []entry[T]

type entry[T any] struct {
	Name  string
	Value T
}

func (o *ordered[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() == '"' {
		var e entry[T]
		if err := cmp.Or(json.UnmarshalDecode(decoder, &e.Name), json.UnmarshalDecode(decoder, &e.Value)); err != nil {
			return err
		}
		*o = append(*o, e)
	}
	_, err := decoder.ReadToken()
	return err
}
