package client

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/internal/testenv"
)

type schema struct {
	Properties map[string]*schema
	Items      *schema
}

func TestDocumentHasTheMembersOfTheSchema(t *testing.T) {
	var compare func(path string, described *schema, built reflect.Type)
	compare = func(path string, described *schema, built reflect.Type) {
		switch {
		case described.Items != nil:
			compare(path+"/0", described.Items, built.Elem())
		case built.Kind() == reflect.Pointer:
			compare(path, described, built.Elem())
		case described.Properties != nil:
			var names []string
			for field := range built.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				require.Contains(t, described.Properties, name, path)
				compare(path+"/"+name, described.Properties[name], field.Type)
				names = append(names, name)
			}
			delete(described.Properties, "part") // which the client writes for a Content
			assert.ElementsMatch(t, slices.Collect(maps.Keys(described.Properties)), names, path)
		}
	}
	var described schema
	require.NoError(t, json.Unmarshal(evidence.Schema(), &described))
	compare("", &described, reflect.TypeFor[Document]())
}

func TestNothingIsRounded(t *testing.T) {
	body, err := Document{
		Title: "<T>",
		Facts: []Fact{
			{Label: "a", Value: Number("219.90")}, {Label: "b", Value: Int(9007199254740993)}, {Label: "c", Value: Text("1")},
			{Label: "d", Value: Bool(false)}, {Label: "e"}, {Label: "f", Time: time.Date(2026, 3, 4, 8, 30, 0, 1, time.UTC)},
		},
		Files:  []File{{Name: "empty", Content: []byte{}}},
		Events: []Event{{At: time.Date(2026, 3, 4, 9, 30, 0, 1, time.FixedZone("", 3600)), Action: "A"}},
		Data:   json.RawMessage(`{"n": 1.10, "s": "\u00e9"}`),
	}.encode(&form{})
	require.NoError(t, err)
	assert.Equal(t, `{"title":"<T>","facts":[{"label":"a","value":219.90},{"label":"b","value":9007199254740993},`+
		`{"label":"c","value":"1"},{"label":"d","value":false},{"label":"e","value":null},`+
		`{"label":"f","value":null,"time":"2026-03-04T08:30:00.000000001Z"}],"files":[{"name":"empty","content":""}],`+
		`"events":[{"at":"2026-03-04T09:30:00.000000001+01:00","action":"A"}],"data":{"n":1.10,"s":"\u00e9"}}`, string(body))
	_, err = evidence.Parse(body)
	assert.NoError(t, err)
}

func TestADocumentSurvivesBeingStored(t *testing.T) {
	sample := testenv.Sample(t, "chargeback")
	var document Document
	require.NoError(t, json.Unmarshal(sample, &document))
	var files form
	body, err := document.encode(&files)
	require.NoError(t, err)
	body, mediaType, err := files.body(body)
	require.NoError(t, err)
	body, err = evidence.SourceOf(body, mediaType)
	require.NoError(t, err)

	want, err := evidence.Fingerprint(sample)
	require.NoError(t, err)
	got, err := evidence.Fingerprint(body)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestWhatWouldBeChangedOnTheWayIsNotSent(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
	defer server.Close()
	c, err := New(Config{URL: server.URL, ClientID: "id", ClientSecret: "secret", MaxAttempts: 1})
	require.NoError(t, err)
	fact := func(value Value) Source { return Document{Title: "T", Facts: []Fact{{Label: "l", Value: value}}} }
	for _, source := range []Source{
		Document{Title: "caf\xe9"}, fact(Text("caf\xe9")), fact(Number("1,50")), fact(Number("")), fact(Number(`"1"`)),
		Document{Title: "T", Data: json.RawMessage(`{`)}, JSON(`{"title":"A"},{"title":"B"}`), JSON(nil),
	} {
		_, err := c.IssueBatch(t.Context(), []Source{source})
		assert.ErrorIs(t, err, ErrInvalidDocument, "%v", source)
	}
	assert.Equal(t, evidence.MaxRequestBytes, maxRequestBytes)
	_, err = c.Issue(t.Context(), Document{Title: "T", Files: []File{{Name: "f", Content: make([]byte, 32<<20)}}})
	assert.ErrorContains(t, err, "limit of 32 MiB")
	for _, key := range []string{"", "a\nb", strings.Repeat("k", 192)} {
		_, err := c.Issue(t.Context(), Document{Title: "T"}, WithKey(key))
		assert.ErrorContains(t, err, "a key must have 1 to 191 bytes")
	}
}

func TestAWrongConfigurationIsRefused(t *testing.T) {
	for cause, config := range map[string]Config{
		"the URL must be":    {URL: "localhost:8080", ClientID: "id", ClientSecret: "secret"},
		"are required":       {URL: "http://localhost:8080", ClientID: "id"},
		"cannot be negative": {URL: "http://localhost:8080", ClientID: "id", ClientSecret: "secret", MaxAttempts: -1},
	} {
		_, err := New(config)
		assert.ErrorContains(t, err, cause)
	}
}
