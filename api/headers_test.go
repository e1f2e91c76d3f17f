package api

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"vidimus/api/wire"
	"vidimus/quota"
)

func keyOf(values ...string) (string, error) {
	return idempotencyKey(http.Header{wire.HeaderIdempotencyKey: values})
}

func TestIdempotencyKey(t *testing.T) {
	longest := strings.Repeat("k", wire.MaxKeyBytes)
	for sent, want := range map[string]string{
		`order 7`: `order 7`, `"order 7"`: `order 7`, `"a\"b\\c"`: `a"b\c`, `a"b\c`: `a"b\c`, `città`: `città`,
		longest: longest, `"` + longest + `"`: longest,
	} {
		key, err := keyOf(sent)
		assert.NoError(t, err, sent)
		assert.Equal(t, want, key)
	}
	for _, sent := range [][]string{nil, {""}, {`""`}} {
		_, err := keyOf(sent...)
		assert.Equal(t, wire.CodeKeyRequired, problemFor(err).code, sent)
	}
	for _, sent := range [][]string{{longest + "k"}, {strings.Repeat("é", 96)}, {`"`}, {`"open`}, {`"a"b"`}, {`"a\b"`}, {`"a\`}, {"\xff"}, {"a", "b"}} {
		_, err := keyOf(sent...)
		assert.Equal(t, wire.CodeKeyInvalid, problemFor(err).code, sent)
	}
}

func FuzzIdempotencyKey(f *testing.F) {
	f.Add(`"a\"b"`)
	f.Fuzz(func(t *testing.T, sent string) {
		key, err := keyOf(sent)
		if err != nil {
			return
		}
		assert.True(t, 0 < len(key) && len(key) <= wire.MaxKeyBytes, strconv.Quote(key))
		again, err := keyOf(`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(key) + `"`)
		assert.NoError(t, err)
		assert.Equal(t, key, again)
	})
}

func TestAcceptAsksForThePDF(t *testing.T) {
	for accept, want := range map[string]bool{
		"":                                  false,
		"*/*":                               false,
		"application/pdf":                   true,
		"Application/PDF, */*":              true,
		"application/pdf;q=0":               false,
		"application/json, application/pdf": false,
		"application/pdf, application/problem+json": true,
		"application/json; Q=0.5, application/pdf":  true,
		"application/pdf;q=0.5, application/json":   false,
	} {
		assert.Equal(t, want, prefers(http.Header{"Accept": {accept}}, mediaPDF), accept)
	}
}

func TestListsFindsAPreferenceAmongOthers(t *testing.T) {
	assert.True(t, lists([]string{"return=minimal", "wait=5, Respond-Async; x=1"}, "respond-async"))
	assert.False(t, lists([]string{"not-respond-async, x=respond-async"}, "respond-async"))
}

func TestBearerToken(t *testing.T) {
	for sent, want := range map[string]string{"Bearer abc": "abc", "bearer  abc": "abc", "Basic abc": "", "Bearer": "", "abc": ""} {
		assert.Equal(t, want, bearerToken(http.Header{"Authorization": {sent}}), sent)
	}
}

func TestRateLimitHeaders(t *testing.T) {
	header := http.Header{}
	setRateLimit(header, quota.Decision{Reset: 30100 * time.Millisecond, Standings: []quota.Standing{
		{Counter: quota.Standard, Limit: 600, Remaining: 551}, {Counter: quota.Evidence, Limit: 60, Remaining: 12},
	}})
	assert.Equal(t, `"standard";q=600;w=60, "evidence";q=60;w=60`, header.Get("RateLimit-Policy"))
	assert.Equal(t, `"standard";r=551;t=31, "evidence";r=12;t=31`, header.Get("RateLimit"))
}
