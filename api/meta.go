package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"vidimus/api/wire"
)

const (
	pathHealth = "/healthz"
	pathReady  = "/readyz"

	readyTimeout = 2 * time.Second
)

func health(x *exchange) error {
	x.write(http.StatusOK, mediaText, []byte("ok\n"))
	return nil
}

// ready leaves the cause to the log, since anyone may ask.
func (a *api) ready(x *exchange) error {
	ctx, cancel := context.WithTimeout(x.r.Context(), readyTimeout)
	defer cancel()
	err := a.Store.Ping(ctx)
	if err == nil {
		err = a.Issuer.Ready()
	}
	if err != nil {
		refusal := unavailable(err)
		refusal.detail = "The service cannot issue evidence now. Its log gives the cause."
		return refusal
	}
	return health(x)
}

func (a *api) openAPI(x *exchange) error {
	description, err := a.description()
	if err == nil {
		x.write(http.StatusOK, mediaJSON, description)
	}
	return err
}

// explainProblem is what a problem's type leads to.
func explainProblem(x *exchange) error {
	for _, kind := range wire.Kinds {
		if kind.Name == x.r.PathValue("name") {
			x.write(http.StatusOK, mediaText, fmt.Appendf(nil, "%s (%d, %s)\n\n%s\n", kind.Title, kind.Status, kind.Code, kind.Advice))
			return nil
		}
	}
	return refuse(wire.CodeNotFound, "There is no such kind of problem. /openapi.json lists them.")
}
