package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"vidimus/api/wire"
	"vidimus/store"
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

func (a *api) ready(x *exchange) error {
	ctx, cancel := context.WithTimeout(x.r.Context(), readyTimeout)
	defer cancel()
	if err := cmp.Or(a.Store.Ping(ctx), a.Issuer.Ready()); err != nil {
		notReady := unavailable(err)
		notReady.detail = "The service cannot issue evidence now" + publicCause(err) + ". Its log gives the cause in full."
		return notReady
	}
	return health(x)
}

// publicCause names no path or address, since anyone may ask.
func publicCause(err error) string {
	for _, known := range []error{store.ErrFull, store.ErrFilesLost} {
		if errors.Is(err, known) {
			return ": " + known.Error()
		}
	}
	return ""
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
	return reject(wire.CodeNotFound, "There is no such kind of problem. /openapi.json lists them.")
}
