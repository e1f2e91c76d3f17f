package evidence_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json/jsontext"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/language"

	"vidimus/evidence"
	"vidimus/internal/testenv"
)

func parse(t testing.TB, body string) *evidence.Document {
	t.Helper()
	doc, err := evidence.Parse([]byte(body))
	require.NoError(t, err)
	return doc
}

// titled returns a document with these members besides its title.
func titled(members string) string { return `{"title":"T",` + members + `}` }

func TestSamples(t *testing.T) {
	for _, name := range testenv.SampleNames(t) {
		t.Run(name, func(t *testing.T) {
			body := testenv.Sample(t, name)
			doc := parse(t, string(body))
			assert.Equal(t, doc, parse(t, string(doc.Source)))

			fingerprint, err := evidence.Fingerprint(body)
			require.NoError(t, err)
			assert.Equal(t, fingerprint, doc.Fingerprint)

			if !bytes.Contains(body, []byte(`"content"`)) {
				compact, err := jsontext.AppendFormat(nil, body, jsontext.PreserveRawStrings(true))
				require.NoError(t, err)
				assert.Equal(t, string(compact), string(doc.JSON))
			}
		})
	}
}

func TestOnlyTheTitleIsRequired(t *testing.T) {
	doc := parse(t, `{"title":"T"}`)
	assert.Equal(t, language.English, doc.Language)
	assert.Equal(t, time.UTC, doc.Zone)
	assert.Equal(t, evidence.A4, doc.Paper)
	assert.False(t, doc.HasData)
}

func TestEveryMemberIsRead(t *testing.T) {
	doc := parse(t, `{
		"title": "T", "summary": "a\nb", "reference": 48.20, "language": "pt-BR", "time_zone": "Asia/Kolkata",
		"paper": "Letter",
		"facts": [{"label": "t", "value": "1"}, {"label": "n", "value": 219.90}, {"label": "b", "value": false},
			{"label": "null", "value": null}],
		"parties": [{"name": "N", "role": "R", "facts": [{"label": "l", "value": true}]}],
		"files": [{"name": "a", "sha256": "`+digestOf("a")+`", "size": 1}, {"name": "b", "sha256": "`+digestOf("b")+`"},
			{"name": "c", "media_type": "text/csv; charset=utf-8", "content": "Yw=="}],
		"checks": [{"name": "C", "result": "failed", "detail": "D"}],
		"events": [{"at": "2026-03-04T09:30:00.250+01:00", "actor": "A", "action": "B", "detail": "C"}],
		"sections": [{"heading": "H", "text": "X", "facts": [{"label": "l"}],
			"table": {"rows": [[9007199254740993, "x"], [null, -1E+2]], "columns": ["a", ""]}}],
		"data": [1]}`)

	assert.Equal(t, "Asia/Kolkata", doc.Zone.String())
	assert.Equal(t, &evidence.Document{
		Title: "T", Summary: "a\nb", Reference: "48.20", Language: language.MustParse("pt-BR"), Paper: evidence.Letter,
		Facts: []evidence.Fact{
			{Label: "t", Value: evidence.Value{Kind: evidence.Text, Text: "1"}},
			{Label: "n", Value: evidence.Value{Kind: evidence.Number, Text: "219.90"}},
			{Label: "b", Value: evidence.Value{Kind: evidence.Boolean, Text: "false"}},
			{Label: "null"},
		},
		Parties: []evidence.Party{{Name: "N", Role: "R", Facts: []evidence.Fact{
			{Label: "l", Value: evidence.Value{Kind: evidence.Boolean, Text: "true"}},
		}}},
		Files: []evidence.File{
			{Name: "a", SHA256: sha256.Sum256([]byte("a")), Size: 1},
			{Name: "b", SHA256: sha256.Sum256([]byte("b")), Size: -1},
			{
				Name: "c", SHA256: sha256.Sum256([]byte("c")), Size: 1,
				MediaType: "text/csv; charset=utf-8", Embedded: true, Content: []byte("c"),
			},
		},
		Checks: []evidence.Check{{Name: "C", Result: evidence.Failed, Detail: "D"}},
		Events: []evidence.Event{{
			At:    evidence.Time{Second: time.Date(2026, 3, 4, 8, 30, 0, 0, time.UTC), Fraction: "250"},
			Actor: "A", Action: "B", Detail: "C",
		}},
		Sections: []evidence.Section{{Heading: "H", Text: "X", Facts: []evidence.Fact{{Label: "l"}}, Table: &evidence.Table{
			Columns: []string{"a", ""},
			Rows: [][]evidence.Value{
				{{Kind: evidence.Number, Text: "9007199254740993"}, {Kind: evidence.Text, Text: "x"}},
				{{}, {Kind: evidence.Number, Text: "-1E+2"}},
			},
		}}},
		HasData: true,
		Zone:    doc.Zone, Source: doc.Source, JSON: doc.JSON, Fingerprint: doc.Fingerprint, Cost: doc.Cost,
	}, doc)
}

func digestOf(content string) string { return evidence.Digest(sha256.Sum256([]byte(content))).String() }

func BenchmarkParse(b *testing.B) {
	for _, name := range testenv.SampleNames(b) {
		body := testenv.Sample(b, name)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				if _, err := evidence.Parse(body); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkFingerprint(b *testing.B) {
	body := testenv.Sample(b, "signing-audit")
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		if _, err := evidence.Fingerprint(body); err != nil {
			b.Fatal(err)
		}
	}
}
