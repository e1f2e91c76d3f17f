package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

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
