package api

import (
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode"

	"vidimus/api/wire"
	"vidimus/store"
)

func (a *api) addLink(x *exchange, client *store.Client) error {
	request, err := readSettings[wire.LinkRequest](x)
	if err != nil {
		return err
	}
	seconds := float64(wire.DefaultLinkLife)
	if request.ExpiresIn != nil {
		seconds = *request.ExpiresIn
	}
	if seconds < 1 || seconds > wire.MaxLinkLife {
		return badMember("/expires_in", "takes from 1 to 7776000 seconds, which is 90 days")
	}
	evidence, err := a.Store.Evidence(x.r.Context(), client.ID, x.r.PathValue("id"))
	if err != nil {
		return stored(err)
	}
	if err := whyNoPDF(&evidence); err != nil {
		return err
	}
	expiresAt := a.Now().Add(time.Duration(seconds * float64(time.Second))).UTC().Truncate(time.Microsecond)
	secret, err := a.Store.AddLink(x.r.Context(), x.grant, evidence.ID, expiresAt)
	if err != nil {
		return unavailable(err)
	}
	return writeJSON(x, http.StatusCreated, mediaJSON, &wire.Link{URL: a.origin(x.r) + wire.PathLinks + "/" + secret, ExpiresAt: expiresAt})
}

// followLink answers the same for a link that has ended as for one that never was.
func (a *api) followLink(x *exchange) error {
	header := x.w.Header()
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Robots-Tag", "noindex")
	secret := strings.TrimRightFunc(x.r.PathValue("secret"), unicode.IsPunct) // mail programs take the end of a sentence for part of a link
	evidence, err := a.Store.EvidenceByLink(x.r.Context(), secret, a.Now())
	switch {
	case errors.Is(err, store.ErrNotFound):
		return reject(wire.CodeNotFound, "This link has ended, or was not copied whole. Ask its sender for a new one.")
	case err != nil:
		return stored(err)
	case evidence.Status == store.Erased:
		return reject(wire.CodeErased, "The document of this link has been erased.")
	}
	return a.servePDF(x, &evidence)
}
