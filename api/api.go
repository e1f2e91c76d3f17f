// Package api is the service's HTTP face: tokens, routes, problems, the OpenAPI description and the public page.
package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"vidimus/api/openapi"
	"vidimus/api/page"
	"vidimus/api/wire"
	"vidimus/issuer"
	"vidimus/quota"
	"vidimus/scope"
	"vidimus/store"
)

// DefaultAddressLimit is how many token requests, public pages and invalid tokens, each, one address gets a minute.
const DefaultAddressLimit = 60

// Config is what the API stands on.
type Config struct {
	Store  *store.Store
	Issuer *issuer.Issuer
	// Counters count all but evidence calls, which the Issuer counts.
	Counters quota.Counters
	Now      func() time.Time
	Log      *slog.Logger

	// The rest is optional.
	PublicURL      string
	TrustedProxies []netip.Prefix
	AddressLimit   int
	Observe        func(Outcome) // called once for each request
}

type api struct {
	Config
	proxies     proxies
	basePath    string // of PublicURL; a proxy in front strips it
	description func() ([]byte, error)
	reference   func() (*page.Reference, error)
	// An overloaded front refuses thousands of calls a second. A line for each would slow it further, and bury the rest.
	overloadLog rate.Sometimes
}

// New returns the handler of every route.
func New(config Config) http.Handler {
	config.PublicURL = strings.TrimRight(config.PublicURL, "/")
	config.AddressLimit = cmp.Or(config.AddressLimit, DefaultAddressLimit)
	a := &api{
		Config:      config,
		proxies:     config.TrustedProxies,
		description: sync.OnceValues(func() ([]byte, error) { return openapi.Describe(config.PublicURL) }),
		overloadLog: rate.Sometimes{Interval: time.Second},
	}
	if public, err := url.Parse(config.PublicURL); err == nil {
		a.basePath = public.EscapedPath()
	}
	a.reference = sync.OnceValues(a.newReference)

	mux := http.NewServeMux()
	for path, methods := range a.routes() {
		mux.Handle(path, a.serve(methods.dispatch))
	}
	mux.Handle("/", a.serve(a.unknownRoute))
	return mux
}

func (a *api) routes() map[string]methods {
	const get, post, put, remove = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	return map[string]methods{
		wire.PathToken:    {post: a.byAddress(quota.Token, a.token)},
		wire.PathMetadata: {get: a.serverMetadata},

		wire.PathEvidence: {
			post: a.issueOne, get: a.byClient(scope.Read, a.list, "limit", "cursor", "reference", "tag", "status", "held", "since", "until"),
		},
		wire.PathBatch:                    {post: a.issueBatch},
		wire.PathPreview:                  {post: a.preview},
		wire.PathEvidence + "/{id}":       {get: a.byClient(scope.Read, a.result), remove: a.byClient(scope.Erase, a.erase)},
		wire.PathEvidence + "/{id}/pdf":   {get: a.byClient(scope.Read, a.download)},
		wire.PathEvidence + "/{id}/links": {post: a.withBody(scope.Read, a.addLink)},
		wire.PathEvidence + "/{id}/hold":  {put: a.withBody(scope.Manage, a.hold), remove: a.byClient(scope.Manage, a.release)},
		wire.PathExport:                   {get: a.exports()},
		wire.PathUsage:                    {get: a.byClient(scope.Read, a.usage, "since", "until")},
		wire.PathBrands:                   {get: a.byClient(scope.Manage, a.listBrands, "limit", "cursor")},
		wire.PathBrands + "/{name}": {
			put:    a.withBody(scope.Manage, a.putBrand),
			get:    a.byClient(scope.Manage, byBrandName(a.brand)),
			remove: a.byClient(scope.Manage, byBrandName(a.deleteBrand)),
		},

		wire.PathLinks + "/{secret}": {get: a.public(a.followLink)},

		"/{$}":         {get: a.home},
		"/verify":      {get: a.public(a.welcome), post: a.public(a.checkFile)},
		"/verify/{id}": {get: a.public(a.checkID)},
		"/ca.pem":      {get: a.public(a.roots)},

		"/openapi.json":    {get: a.openAPI},
		"/problems/{name}": {get: a.explainProblem},
		pathReference:      {get: a.showReference},
		pathHealth:         {get: health},
		pathReady:          {get: a.ready},
	}
}
