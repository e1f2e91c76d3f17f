package evidence_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
)

func errorsOf(t testing.TB, err error) []evidence.FieldError {
	t.Helper()
	var invalid *evidence.InvalidError
	require.ErrorAs(t, err, &invalid)
	return invalid.Errors
}

func refuse(t testing.TB, body string) []evidence.FieldError {
	t.Helper()
	doc, err := evidence.Parse([]byte(body))
	assert.Nil(t, doc)
	return errorsOf(t, err)
}

func TestRefusalsNameThePlaceAndTheCause(t *testing.T) {
	file := func(members string) string { return titled(`"files":[{"name":"f",` + members + `}]`) }
	table := func(members string) string { return titled(`"sections":[{"table":{` + members + `}}]`) }
	image := func(content []byte) string {
		return titled(`"sections":[{"image":{"content":"` + base64.StdEncoding.EncodeToString(content) + `"}}]`)
	}
	square := pngOf(t, 20)

	for _, c := range []struct{ body, pointer, cause string }{
		{`[]`, "", "must be a document"},
		{`null`, "", "not null"},
		{`{}`, "/title", "is missing"},
		{`{"Title":null}`, "/Title", "is missing"},
		{`{"title":" \n"}`, "/title", "is blank"},
		{`{"title":7}`, "/title", "must be text, not a number"},
		{titled(`"titel":{"a":[1]}`), "/titel", "not a member of a document, which has title, summary"},
		{titled(`"a/b~":1`), "/a~1b~0", "not a member"},
		{titled(`"title":"T"`), "/title", `repeats the member "title"`},
		{titled(`"Title":"T"`), "/Title", `repeats the member "title"`},
		{titled(`"timeZone":null,"time_zone":"UTC"`), "/time_zone", `repeats the member "timeZone"`},
		{titled(`"data":[{"a":{"b":1,"c":2,"\u0062":1}}]`), "/data/0/a/b", "repeats the member"},
		{titled("\"summary\":\"caf\xe9\""), "/summary", "0xE9, which is invalid UTF-8"},
		{titled("\"data\":{\"a\":[\"\\n\xff\"]}"), "/data/a/0", "invalid UTF-8"},
		{titled("\"data\":{\"\xff\":1}"), "/data/\ufffd", "invalid UTF-8"},
		{titled(`"summary":"\ud83d"`), "/summary", "half of a surrogate pair"},
		{titled(`"summary":"\ud83d\u0041"`), "/summary", "half of a surrogate pair"},
		{titled(`"reference":true`), "/reference", "must be text or a number, not a boolean"},
		{titled(`"language":"Italian please"`), "/language", "BCP 47"},
		{titled(`"time_zone":"+01:00"`), "/time_zone", "IANA"},
		{titled(`"time_zone":"Local"`), "/time_zone", "IANA"},
		{titled(`"time_zone":"localtime"`), "/time_zone", "IANA"},
		{titled(`"time_zone":"Europe/../UTC"`), "/time_zone", "IANA"},
		{titled(`"paper":"A5"`), "/paper", "none of A4, Letter"},
		{titled(`"facts":{"Order":"1"}`), "/facts", "must be an array, not an object"},
		{titled(`"facts":[null]`), "/facts/0", "must be a fact, which is an object with label, value"},
		{titled(`"facts":[{"value":1}]`), "/facts/0/label", "is missing"},
		{titled(`"facts":[{"label":"l","value":[1]}]`), "/facts/0/value", "not an array"},
		{titled(`"checks":[{"name":"c","result":"ok"}]`), "/checks/0/result", "none of passed, failed, unknown"},
		{titled(`"checks":[{"name":"c","result":true}]`), "/checks/0/result", `text such as "passed"`},
		{titled(`"events":[{"action":"a"}]`), "/events/0/at", "is missing"},
		{file(`"size":1`), "/files/0/sha256", `"sha256" to name it or "content" to embed it`},
		{file(`"sha256":"abc"`), "/files/0/sha256", "64 hexadecimal digits"},
		{file(`"SHA256":"` + digestOf("b") + `","content":"YQ=="`), "/files/0/SHA256", "whose SHA-256 is " + digestOf("a")},
		{file(`"content":"YQ==","size":2`), "/files/0/size", "has 1 bytes"},
		{file(`"content":"YQ==","size":-1`), "/files/0/size", "whole number"},
		{file(`"content":"YQ==","size":1.5`), "/files/0/size", "whole number"},
		{file(`"content":"YQ==","media_type":"pdf"`), "/files/0/media_type", "not a media type"},
		{file(`"content":"YW J j"`), "/files/0/content", `may have been a "+"`},
		{file(`"content":"YQ==YQ=="`), "/files/0/content", "holds '='"},
		{file(`"content":"YWJjY"`), "/files/0/content", "cut off"},
		{file(`"content":"https://example.com/a.pdf"`), "/files/0/content", "nothing is fetched"},
		{file(`"content":"data:text/plain"`), "/files/0/content", "without its comma"},
		{table(`"rows":[]`), "/sections/0/table/columns", "is missing"},
		{table(`"columns":[]`), "/sections/0/table/columns", "at least one column"},
		{table(`"Rows":[[1,2],[1]],"columns":["a","b"]`), "/sections/0/table/Rows/1", "which is 2, not 1"},
		{table(`"columns":["a"],"rows":[{"a":1}]`), "/sections/0/table/rows/0", "must be an array"},
		{image([]byte("hello")), "/sections/0/image/content", "not a PNG, JPEG, GIF, WebP"},
		{image([]byte("<svg/>")), "/sections/0/image/content", "SVG"},
		{image(square[:len(square)-20]), "/sections/0/image/content", "cut off"},
		{image(claiming(square, 20, 21)), "/sections/0/image/content", "fewer pixels than its header claims"},
	} {
		errs := refuse(t, c.body)
		if assert.Len(t, errs, 1, c.body) {
			assert.Equal(t, c.pointer, errs[0].Pointer, c.body)
			assert.Contains(t, errs[0].Detail, c.cause, c.body)
		}
	}
}

func TestEveryErrorIsReported(t *testing.T) {
	var pointers []string
	for _, fieldErr := range refuse(t, "{\"summary\":\"\xff\","+`"x":[{}],"facts":[{"label":1},{"label":"l","y":2}],"paper":4}`) {
		pointers = append(pointers, fieldErr.Pointer)
	}
	assert.Equal(t, []string{"/summary", "/x", "/facts/0/label", "/facts/1/y", "/paper", "/title"}, pointers)
}

func TestAErrorIsSafeToPrint(t *testing.T) {
	line := refuse(t, titled(`"\u001b[2J\n":1`))[0].String()
	assert.True(t, strings.HasPrefix(line, `"/\x1b[2J\n": "\x1b[2J\n" is not a member`), line)
}

func TestTheAnswerToABadRequestStaysSmall(t *testing.T) {
	long := strings.Repeat("é", 100_000)
	assert.Len(t, refuse(t, titled(`"facts":[`+strings.Repeat("0,", 1000)+`0]`)), evidence.MaxErrors)
	for _, members := range []string{`"` + long + `":1`, `"paper":"` + long + `"`, `"data":{"` + long + `":["\ud800","\ud800"]}`} {
		_, err := evidence.Parse([]byte(titled(members)))
		require.Len(t, errorsOf(t, err), 1)
		assert.Less(t, len(err.Error()), 500)
	}
}

func TestMalformedJSON(t *testing.T) {
	for body, want := range map[string]string{
		"":                                    "line 1, column 1: the body is empty",
		"\ufeff \n":                           "the body is empty",
		`{"title":"T`:                         "may have been cut off",
		"{\n \"títle\": 'T'}":                 "line 2, column 11: invalid character '\\''",
		`{"title":"T",}`:                      "no comma may follow the last entry",
		"\x1f\x8b\x08\x00":                    "compressed with gzip",
		"%PDF-1.7\n":                          "is a PDF",
		"// note\n{}":                         "JSON has no comments",
		"```json\n{}\n```":                    "Markdown fence",
		`{"data":-Infinity}`:                  "no such number",
		`{"title":"T"} {"title":"U"}`:         "column 15: more follows",
		"{\"title\":\"a\nb\"}":                `write a line break as \n`,
		`{"title":"T","data":NaN}`:            "no such number",
		`{"title":"T","data":01}`:             "invalid character '1'",
		`{"unknown":1,"title":}`:              "column 22",
		"\xff\xfe{\x00\"\x00t\x00\"\x00}\x00": "save it as UTF-8",
		"{\x00\"\x00t\x00\"\x00}\x00":         "save it as UTF-8",
	} {
		_, err := evidence.Parse([]byte(body))
		var syntax *evidence.SyntaxError
		require.ErrorAs(t, err, &syntax, body)
		assert.ErrorContains(t, err, want, body)

		_, alone := evidence.Fingerprint([]byte(body))
		assert.Equal(t, err, alone)
	}
}
