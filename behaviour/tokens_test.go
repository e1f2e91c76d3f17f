package behaviour

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"vidimus/api/wire"
	"vidimus/service"
	"vidimus/store"
)

func TestTokens(t *testing.T) {
	everywhere(t, nil,
		aStockOAuthLibraryWorks, tokenErrorsFollowRFC6749, aTokenLivesOneHour, disablingAndRotatingEndTokens,
		tokensAreCountedPerAddress, invalidTokensDoNotHinderValidOnes)
}

func aStockOAuthLibraryWorks(t testing.TB, w *world) {
	c := w.client(t)
	metadata := decode[wire.ServerMetadata](c.get("/.well-known/oauth-authorization-server").is(200))
	assert.Equal(t, c.url, metadata.Issuer)
	assert.Equal(t, []string{"client_credentials"}, metadata.GrantTypes)

	for _, style := range []oauth2.AuthStyle{oauth2.AuthStyleInHeader, oauth2.AuthStyleInParams} {
		config := clientcredentials.Config{ClientID: c.ID, ClientSecret: c.secret, TokenURL: metadata.TokenEndpoint, AuthStyle: style}
		token, err := config.Token(t.Context())
		require.NoError(t, err)
		assert.WithinDuration(t, time.Now().Add(time.Hour), token.Expiry, 10*time.Minute)
		response, err := config.Client(t.Context()).Get(c.url + wire.PathUsage)
		require.NoError(t, err)
		response.Body.Close()
		assert.Equal(t, http.StatusOK, response.StatusCode)
	}
}

func tokenErrorsFollowRFC6749(t testing.TB, w *world) {
	c := w.client(t)
	basic := func(id, secret string) []string {
		return []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(id+":"+secret))}
	}
	const grant = "grant_type=client_credentials"
	for _, test := range []struct {
		form    string
		headers []string
		status  int
		code    string
	}{
		{grant, basic(c.ID, "wrong"), 401, "invalid_client"},
		{grant, basic("nobody\x00", c.secret), 401, "invalid_client"},
		{grant, nil, 401, "invalid_client"},
		{"", basic(c.ID, c.secret), 400, "invalid_request"},
		{`{"grant_type": "client_credentials"}`, basic(c.ID, c.secret), 400, "invalid_request"},
		{grant + "&" + grant, basic(c.ID, c.secret), 400, "invalid_request"},
		{grant + "&scope=" + strings.Repeat("x", 5000), basic(c.ID, c.secret), 400, "invalid_request"},
		{c.credentials(), basic(c.ID, c.secret), 400, "invalid_request"},
		{"grant_type=password", basic(c.ID, c.secret), 400, "unsupported_grant_type"},
	} {
		r := c.requestToken(test.form, test.headers...).is(test.status)
		assert.Equal(t, test.code, decode[wire.TokenError](r).Error, "%.60s", test.form)
		assert.Equal(t, test.status == 401, r.header.Get("WWW-Authenticate") != "")
	}
	r := c.requestToken(grant, basic(c.ID, strings.ReplaceAll(c.secret, "_", "%5F"))...).is(200)
	assert.Equal(t, "no-store", r.header.Get("Cache-Control"))
}

func aTokenLivesOneHour(t testing.TB, w *world) {
	c := w.client(t)
	w.pass(t, time.Hour-time.Second)
	c.get(wire.PathUsage).is(200)
	w.pass(t, time.Second)
	r := c.get(wire.PathUsage)
	r.refused(401, "invalid_token")
	assert.Contains(t, r.header.Get("WWW-Authenticate"), `error="invalid_token"`)
}

func disablingAndRotatingEndTokens(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{Disabled: new(true)})
	c.issue("k", plain).refused(401, "invalid_token")
	c.requestToken(c.credentials()).is(401)
	c.set(store.Settings{Disabled: new(false)})
	c.get(wire.PathUsage).refused(401, "invalid_token")
	c.logIn()

	_, secret, err := w.store.RotateSecret(t.Context(), c.Name)
	require.NoError(t, err)
	c.get(wire.PathUsage).refused(401, "invalid_token")
	c.requestToken(c.credentials()).is(401)
	c.secret = secret
	c.logIn()
	assert.Equal(t, 599, c.usage().Limits.Standard.Remaining, "a 401 spends nothing")
}

func tokensAreCountedPerAddress(t testing.TB, w *world) {
	v := w.visitor(t)
	network := strings.TrimSuffix(v.address, "1")
	for i := range 60 {
		// A new address of the /64 each time, behind something forged.
		v.requestToken("", "X-Forwarded-For", "192.0.2.7, "+network+strings.Repeat("a", 1+i%4)).is(400)
	}
	c := w.client(t)
	v.requestToken(c.credentials()).limited("token")
	v.get("/verify").is(200)
	c.logIn()
	w.nextWindow(t)
	v.requestToken(c.credentials()).is(200)

	v.address = "192.0.2.1"
	v.requestToken("")
	assert.Contains(t, v.requestToken("", "X-Forwarded-For", "::ffff:192.0.2.1").header.Get("RateLimit"), `"token";r=58;`)
}

func invalidTokensDoNotHinderValidOnes(t testing.TB, w *world) {
	c := w.client(t)
	for range 60 {
		c.get(wire.PathUsage, "Authorization", "Bearer guess").refused(401, "invalid_token")
	}
	c.get(wire.PathUsage, "Authorization", "Bearer guess").limited("invalid_token")
	c.issued(plain)
	c.logIn()
}

func TestForwardedForCountsOnlyFromATrustedProxy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, embedded, func(config *service.Config) { config.TrustedProxies = nil })
	for range 60 {
		w.visitor(t).requestToken("").is(400)
	}
	w.visitor(t).requestToken("").limited("token")
}
