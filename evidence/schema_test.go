package evidence_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
)

func TestSchemaAgreesWithTheParser(t *testing.T) {
	described, err := jsonschema.UnmarshalJSON(bytes.NewReader(evidence.Schema()))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource("document.json", described))
	schema, err := compiler.Compile("document.json")
	require.NoError(t, err)

	var annotations struct{ Examples []json.RawMessage }
	require.NoError(t, json.Unmarshal(evidence.Schema(), &annotations))
	valid := map[string]bool{
		string(annotations.Examples[0]):                     true,
		titled(`"paper":null,"facts":null,"data":{"a":[]}`): true,
		`{}`:                                           false,
		`{"title":""}`:                                 false,
		titled(`"other":1`):                            false,
		titled(`"paper":"A5"`):                         false,
		titled(`"facts":[{"value":1}]`):                false,
		titled(`"sections":[{"table":{}}]`):            false,
		eventAt(`"2026-03-04T09:30"`, "UTC"):           false,
		titled(`"files":[{"name":"f","sha256":"ab"}]`): false,
	}
	for _, name := range testenv.SampleNames(t) {
		valid[string(testenv.Sample(t, name))] = true
	}
	for body, want := range valid {
		instance, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
		require.NoError(t, err)
		assert.Equal(t, want, schema.Validate(instance) == nil, "the schema on %s", body)
		_, err = evidence.Parse([]byte(body))
		assert.Equal(t, want, err == nil, "the parser on %s", body)
	}
}
