package api

import (
	"cmp"
	"errors"
	"fmt"

	"vidimus/admission"
	"vidimus/api/wire"
	"vidimus/quota"
	"vidimus/scope"
	"vidimus/store"
)

// authenticate returns the client of the request's token, as that client is at this moment.
// Only a token found invalid is counted, so invalid ones never hinder a valid one from the same address.
func (a *api) authenticate(x *exchange) (*store.Client, error) {
	challenge := `Bearer realm="vidimus"`
	detail := "Send a token as Authorization: Bearer. Get one from " + wire.PathToken + "."
	if token := bearerToken(x.r.Header); token != "" {
		client, grant, err := a.Store.ClientByToken(x.r.Context(), token, a.Now())
		if !errors.Is(err, store.ErrNotFound) {
			x.outcome.Client, x.grant = client.Name, grant
			return &client, stored(err)
		}
		challenge, detail = challenge+`, error="invalid_token"`, ""
	}
	return nil, a.byAddress(quota.InvalidToken, func(x *exchange) error {
		x.w.Header().Set("WWW-Authenticate", challenge)
		return reject(wire.CodeInvalidToken, detail)
	})(x)
}

// requireScope is for a request that has been authenticated.
func (x *exchange) requireScope(needed scope.Set) error {
	if x.grant.Scopes.Has(needed) {
		return nil
	}
	x.w.Header().Set("WWW-Authenticate", `Bearer realm="vidimus", error="insufficient_scope", scope="`+needed.String()+`"`)
	return reject(wire.CodeInsufficientScope, fmt.Sprintf(
		"This route needs the scope %q, and the token has only %q. Get a token with a credential that has it.", needed, x.grant.Scopes))
}

// A clientHandler is a handler that is told whose request it is.
type clientHandler func(*exchange, *store.Client) error

// byClient makes handle need a token with that scope, and cost one unit of the standard counter. It takes those
// parameters, and no body.
func (a *api) byClient(needed scope.Set, handle clientHandler, parameters ...string) handler {
	return a.withBody(needed, func(x *exchange, client *store.Client) error {
		if err := x.rejectBody(); err != nil {
			return err
		}
		return handle(x, client)
	}, parameters...)
}

// withBody is byClient for a handle that reads the body.
func (a *api) withBody(needed scope.Set, handle clientHandler, parameters ...string) handler {
	return func(x *exchange) error {
		client, err := a.authenticate(x)
		if err != nil {
			return err
		}
		return a.countStandard(x, client, func(x *exchange) error {
			if err := cmp.Or(x.requireScope(needed), x.readQuery(parameters...)); err != nil {
				return err
			}
			return handle(x, client)
		})
	}
}

func (a *api) countStandard(x *exchange, client *store.Client, handle handler) error {
	return a.count(x, client.ID, handle, admission.ClientDemands(client.Standard, client.Evidence, 0)...)
}

// byAddress makes handle cost one unit of a counter that belongs to the caller's address.
func (a *api) byAddress(counter quota.Counter, handle handler) handler {
	return func(x *exchange) error {
		return a.count(x, quota.Address(a.proxies.caller(x.r)), handle, quota.Demand{Counter: counter, Limit: a.AddressLimit, Cost: 1})
	}
}

// count spends the demands and runs handle. If that refuses the request, it gives them back.
func (a *api) count(x *exchange, subject string, handle handler, demands ...quota.Demand) error {
	if err := x.meter.Spend(x.r.Context(), a.Counters, subject, demands...); err != nil {
		return err
	}
	err := handle(x)
	if admission.IsRefusal(err) && x.r.Context().Err() == nil {
		x.meter.Refund(x.r.Context())
	}
	return err
}
