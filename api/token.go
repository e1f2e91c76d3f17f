package api

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/scope"
	"vidimus/store"
)

const (
	grantClientCredentials = "client_credentials"
	maxTokenRequestBytes   = 4 << 10
)

// token is the client credentials grant (RFC 6749, section 4.4).
func (a *api) token(x *exchange) error {
	x.w.Header().Set("Pragma", "no-cache")
	request, failure := readTokenRequest(x)
	if failure != nil {
		return writeTokenError(x, failure)
	}
	grant, err := a.Store.GrantBySecret(x.r.Context(), request.id, request.secret)
	if errors.Is(err, store.ErrNotFound) {
		return writeTokenError(x, &wire.TokenError{Error: "invalid_client",
			Description: "No enabled client has this id and secret. Check both, or ask the operator for a new secret."})
	}
	if err != nil {
		return unavailable(err)
	}
	if request.scope != "" {
		asked, err := scope.Parse(request.scope)
		if err != nil || !grant.Scopes.Has(asked) {
			return writeTokenError(x, &wire.TokenError{Error: "invalid_scope",
				Description: "Leave scope out, or name only scopes of this credential, which are: " + grant.Scopes.String() + "."})
		}
		grant.Scopes = asked
	}
	token, err := a.Store.IssueToken(x.r.Context(), grant, a.Now())
	if err != nil {
		return unavailable(err)
	}
	return writeJSON(x, http.StatusOK, mediaJSON,
		&wire.Token{AccessToken: token, TokenType: "Bearer", ExpiresIn: int(store.TokenLife.Seconds()), Scope: grant.Scopes.String()})
}

type tokenRequest struct{ id, secret, scope string }

func readTokenRequest(x *exchange) (tokenRequest, *wire.TokenError) {
	invalid := func(description string) (tokenRequest, *wire.TokenError) {
		return tokenRequest{}, &wire.TokenError{Error: "invalid_request", Description: description}
	}
	body, err := io.ReadAll(io.LimitReader(transfer.Reader(x.w, x.r), maxTokenRequestBytes+1))
	form, formErr := url.ParseQuery(string(body))
	if err != nil || formErr != nil || len(body) > maxTokenRequestBytes || form.Get("grant_type") == "" {
		return invalid("Send grant_type=client_credentials as a short application/x-www-form-urlencoded body.")
	}
	for _, values := range form {
		if len(values) > 1 {
			return invalid("Send each parameter once.")
		}
	}
	if form.Get("grant_type") != grantClientCredentials {
		return tokenRequest{}, &wire.TokenError{Error: "unsupported_grant_type", Description: "Use grant_type=client_credentials."}
	}
	// Basic credentials are form-encoded first (section 2.3.1), which some libraries do even to an underscore.
	id, secret, basic := x.r.BasicAuth()
	id, _ = url.QueryUnescape(id)
	secret, _ = url.QueryUnescape(secret)
	if basic && form.Get("client_secret") != "" {
		return invalid("Send the secret either as Basic credentials or in the form, not both ways.")
	}
	return tokenRequest{cmp.Or(id, form.Get("client_id")), cmp.Or(secret, form.Get("client_secret")), strings.TrimSpace(form.Get("scope"))}, nil
}

func writeTokenError(x *exchange, failure *wire.TokenError) error {
	status := http.StatusBadRequest
	if failure.Error == "invalid_client" {
		status = http.StatusUnauthorized
		x.w.Header().Set("WWW-Authenticate", `Basic realm="vidimus"`)
	}
	x.outcome.Code = wire.Code(failure.Error)
	return writeJSON(x, status, mediaJSON, failure)
}

func (a *api) serverMetadata(x *exchange) error {
	origin := a.origin(x.r)
	return writeJSON(x, http.StatusOK, mediaJSON, &wire.ServerMetadata{
		Issuer:        origin,
		TokenEndpoint: origin + wire.PathToken,
		AuthMethods:   []string{"client_secret_basic", "client_secret_post"},
		Scopes:        scope.All.Names(),
		GrantTypes:    []string{grantClientCredentials},
	})
}

// origin is the address at which the caller reached the service.
func (a *api) origin(r *http.Request) string {
	switch {
	case a.PublicURL != "":
		return a.PublicURL
	case r.TLS != nil, r.Header.Get("X-Forwarded-Proto") == "https" && a.proxies.trust(parseAddress(r.RemoteAddr)):
		return "https://" + r.Host
	default:
		return "http://" + r.Host
	}
}
