package evidence_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
)

// facts returns a document without what depends on its spelling.
func facts(t *testing.T, body string) evidence.Document {
	t.Helper()
	doc := *parse(t, body)
	doc.Source, doc.JSON, doc.Fingerprint, doc.Cost = nil, nil, evidence.Digest{}, 0
	return doc
}

func TestHarmlessSpellingsMeanTheSame(t *testing.T) {
	file := func(members string) string { return titled(`"files":[{"name":"f",` + members + `}]`) }
	content := func(text string) string { return file(`"content":` + strconv.Quote(text)) }
	dot := base64.StdEncoding.EncodeToString(pngOf(t, 1))

	for clean, spellings := range map[string][]string{
		`{"title":"T"}`: {
			"\ufeff" + `{"title":"T"}`, " \r\n{\t\"title\" : \"T\"\r\n}\r\n", `{"Title":"T"}`, `{"TITLE":"T"}`, `{"\u0074itle":"\u0054"}`,
			titled(`"summary":null,"reference":null,"language":null,"time_zone":null,"paper":null,"facts":null,"data":null`),
			titled(`"facts":[],"sections":[],"paper":"a4","language":"EN"`),
		},
		titled(`"time_zone":"America/New_York"`): {
			titled(`"timeZone":"America/New_York"`), titled(`"TimeZone":"america/new_york"`),
			titled(`"timezone":" America/New_York "`), titled(`"time-zone":"AMERICA/NEW_YORK"`),
		},
		titled(`"time_zone":"UTC"`):  {titled(`"time_zone":"utc"`), `{"title":"T"}`},
		titled(`"language":"pt-BR"`): {titled(`"language":"pt_BR"`), titled(`"language":"PT-br"`)},
		titled(`"paper":"Letter"`):   {titled(`"paper":"LETTER"`), titled(`"paper":"letter"`)},
		titled(`"reference":"4821"`): {titled(`"reference":4821`)},
		titled(`"checks":[{"name":"c","result":"passed"}]`): {
			titled(`"Checks":[{"Name":"c","Result":"PASSED","Detail":null}]`),
		},
		content("+/+/YQ=="): {
			content("+/+/YQ"), content("-_-_YQ"), content("+/+/\r\nYQ==\r\n"), content("\n  +/+/\n  YQ=\n\t=\n"),
			content("data:;base64,+/+/YQ=="), content("DATA:;BASE64,+/+/YQ"), content("data:,%FB%FF%BFa"),
			file(`"content":"+\/+\/YQ\u003d\u003d"`), file(`"content":"+/+/YQ==","sha256":null,"size":4,"media_type":""`),
		},
		file(`"media_type":"text/csv","content":"YQ=="`): {
			content("data:text/csv;base64,YQ=="), file(`"mediaType":"text/csv","content":"data:text/plain;base64,YQ=="`),
		},
		file(`"sha256":"` + digestOf("a") + `","size":1`): {
			file(`"SHA256":"` + string(bytes.ToUpper([]byte(digestOf("a")))) + `","size":1.0`),
			file(`"sha256":"sha256:` + digestOf("a") + `","size":1,"content":null`),
		},
		titled(`"parties":[{"name":"n","image":{"content":"` + dot + `"}}]`): {
			titled(`"parties":[{"name":"n","image":"data:image/png;base64,` + dot + `"}]`),
			titled(`"parties":[{"name":"n","image":{"alt":null,"Content":"data:image/jpeg;base64,` + dot + `"}}]`),
		},
	} {
		for _, spelling := range spellings {
			assert.Equal(t, facts(t, clean), facts(t, spelling), spelling)
		}
	}
}

func TestEvidenceJSON(t *testing.T) {
	digest, dot := digestOf("a"), pngOf(t, 1)
	encoded, dotDigest := base64.StdEncoding.EncodeToString(dot), digestOf(string(dot))
	for name, c := range map[string]struct{ sent, want string }{
		"numbers stay as written": {
			`"facts": [ {"label": "n", "value": 219.90} ], "data": [9007199254740993, 1E400, -0.0]`,
			`"facts":[{"label":"n","value":219.90}],"data":[9007199254740993,1E400,-0.0]`,
		},
		"members get their usual names": {`"timeZone":"utc","Summary":null`, `"time_zone":"utc","summary":null`},
		"nothing in data is respelled": {
			`"data":{"Title":"\u00e9 \/","title":null,"content":"YQ==","":{}}`,
			`"data":{"Title":"\u00e9 \/","title":null,"content":"YQ==","":{}}`,
		},
		"content gives way to its digest": {
			`"files":[{"content":"YQ==","name":"a"},{"name":"b","Content":"YQ","size":1}]`,
			`"files":[{"sha256":"` + digest + `","name":"a"},{"name":"b","sha256":"` + digest + `","size":1}]`,
		},
		"a digest stands once": {
			`"files":[{"sha256":"` + digest + `","name":"a","content":"YQ=="},{"content":"YQ==","name":"b","sha256":null}]`,
			`"files":[{"name":"a","sha256":"` + digest + `"},{"sha256":"` + digest + `","name":"b"}]`,
		},
		"images too": {
			`"sections":[{"image":{"alt":"x","content":"` + encoded + `"}},{"image":"` + encoded + `"}]`,
			`"sections":[{"image":{"alt":"x","sha256":"` + dotDigest + `"}},{"image":{"sha256":"` + dotDigest + `"}}]`,
		},
	} {
		assert.Equal(t, titled(c.want), string(parse(t, "\ufeff"+titled(c.sent)).JSON), name)
	}
}

func TestAnEmptyFileIsEmbedded(t *testing.T) {
	file := parse(t, titled(`"files":[{"name":"f","content":""}]`)).Files[0]
	assert.True(t, file.Embedded)
	assert.Zero(t, file.Size)
	assert.Equal(t, digestOf(""), file.SHA256.String())
}

// pngOf returns a black square.
func pngOf(t testing.TB, side int) []byte {
	t.Helper()
	var content bytes.Buffer
	require.NoError(t, png.Encode(&content, image.NewGray(image.Rect(0, 0, side, side))))
	return content.Bytes()
}
