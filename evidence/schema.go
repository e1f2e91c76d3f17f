package evidence

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strconv"
)

// Schema returns the JSON Schema (2020-12) of a document in its usual spelling. It has no references, so it
// can be put anywhere in an OpenAPI 3.1 file.
func Schema() []byte {
	described := documentShape.schema()
	described.Description = "The facts of something that happened. Blocks are drawn in the order of these members, " +
		"and lists in the order sent. A member that is null counts as absent."
	described.Examples = []jsontext.Value{jsontext.Value(exampleDocument)}
	encoded, err := json.Marshal(described)
	if err != nil {
		panic(err) // only a mistake in the member tables can cause it
	}
	return encoded
}

const exampleDocument = `{
	"title": "Proof of delivery",
	"reference": "parcel-7731",
	"time_zone": "Europe/Rome",
	"facts": [{"label": "Declared value", "value": 219.90}],
	"parties": [{"name": "Example Stores", "role": "Recipient"}],
	"checks": [{"name": "One-time code", "result": "passed"}],
	"events": [{"at": "2026-03-04T09:30:00+01:00", "actor": "Courier", "action": "Delivered"}]
}`

// schema holds the keywords of JSON Schema that a document needs.
type schema struct {
	Description          string           `json:"description,omitempty"`
	Type                 types            `json:"type,omitzero"`
	Format               string           `json:"format,omitempty"`
	ContentEncoding      string           `json:"contentEncoding,omitempty"`
	Pattern              string           `json:"pattern,omitempty"`
	MinLength            int              `json:"minLength,omitzero"`
	Minimum              *int             `json:"minimum,omitzero"`
	Enum                 []jsontext.Value `json:"enum,omitempty"`
	Items                *schema          `json:"items,omitzero"`
	Properties           properties       `json:"properties,omitzero"`
	Required             []string         `json:"required,omitempty"`
	AdditionalProperties *bool            `json:"additionalProperties,omitzero"`
	Examples             []jsontext.Value `json:"examples,omitempty"`
}

func (o *object[T]) schema() *schema {
	described := &schema{Type: types{"object"}, AdditionalProperties: new(false)}
	for _, m := range o.members {
		property := property{m.name, m.schema()}
		if m.required {
			described.Required = append(described.Required, m.name)
		} else {
			property.allowNull()
		}
		described.Properties = append(described.Properties, property)
	}
	return described
}

func (s *schema) allowNull() {
	if s.Type != nil && !slices.Contains(s.Type, "null") {
		s.Type = slices.Concat(s.Type, types{"null"})
	}
	if s.Enum != nil {
		s.Enum = slices.Concat(s.Enum, []jsontext.Value{jsontext.Value("null")})
	}
}

// literals turns words of plain ASCII into JSON strings.
func literals(words ...string) []jsontext.Value {
	values := make([]jsontext.Value, len(words))
	for i, word := range words {
		values[i] = strconv.AppendQuote(nil, word)
	}
	return values
}

// types is written as a string when there is only one, as most tools expect.
type types []string

func (t types) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if len(t) == 1 {
		return json.MarshalEncode(encoder, t[0])
	}
	return json.MarshalEncode(encoder, []string(t))
}

// properties is written as an object that keeps its order.
type properties []property

type property struct {
	name string
	*schema
}

func (p properties) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, property := range p {
		if err := encoder.WriteToken(jsontext.String(property.name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(encoder, property.schema); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}
