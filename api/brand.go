package api

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/text/unicode/norm"

	"vidimus/admission"
	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/clientconfig"
	"vidimus/evidence"
	"vidimus/store"
)

// maxBrandBytes holds the largest logo, however it is encoded.
const maxBrandBytes = 4 << 20

// brandName is in the Unicode form that a document's brand is read in.
func brandName(x *exchange) string { return norm.NFC.String(x.r.PathValue("name")) }

func describeBrand(brand *store.Brand) wire.Brand {
	return wire.Brand{Name: brand.Name, DisplayName: brand.DisplayName, Color: brand.Color, LogoSHA256: hex.EncodeToString(brand.LogoDigest)}
}

func (a *api) putBrand(x *exchange, client *store.Client) error {
	ctx, brand := x.r.Context(), store.Brand{Name: brandName(x)}
	if err := clientconfig.CheckName(brand.Name); err != nil {
		return badParameter("name", "is no name for a brand: "+err.Error())
	}
	// A logo takes memory and a core as a document's image does.
	ticket, err := a.Issuer.Ticket(client.ID, bearerToken(x.r.Header))
	if err != nil {
		return err
	}
	defer ticket.Close()
	body, err := ticket.ReadBody(ctx, transfer.Reader(x.w, x.r), x.r.ContentLength, maxBrandBytes)
	if errors.Is(err, admission.ErrTooLarge) {
		return reject(wire.CodeTooLarge, "A brand's logo may have 1 MiB. Scale it down.")
	} else if err != nil {
		return err
	}
	var logo []byte
	err = ticket.Compute(ctx, clientconfig.LogoCost, func() (err error) {
		logo, err = readBrand(body, &brand)
		return err
	})
	if err != nil {
		return err
	}
	created, err := a.Store.PutBrand(ctx, client.ID, &brand, logo)
	if errors.Is(err, store.ErrTooManyBrands) {
		return badMember("", fmt.Sprintf("would pass the limit of %d brands a client; delete one first", store.MaxBrands))
	} else if err != nil {
		return stored(err)
	}
	status := http.StatusOK
	if created {
		status = http.StatusCreated
	}
	return writeJSON(x, status, mediaJSON, new(describeBrand(&brand)))
}

// readBrand takes what GET gave as well, but never a body that would drop a logo unawares.
func readBrand(body []byte, brand *store.Brand) (logo []byte, err error) {
	sent, err := decodeSettings[wire.Brand](body)
	switch {
	case err != nil:
		return nil, err
	case sent.Name != "" && norm.NFC.String(sent.Name) != brand.Name:
		return nil, badMember("/name", "differs from the name in the path; the name that is printed is display_name")
	case sent.LogoSHA256 != "" && sent.Logo == "":
		return nil, badMember("/logo", "is missing, and a brand is replaced whole; send the logo again, or leave out logo_sha256")
	}
	if logo, _, err = evidence.DecodeContent([]byte(sent.Logo)); err != nil {
		return nil, badMember("/logo", err.Error())
	}
	settings, err := clientconfig.Normalize(store.Settings{DisplayName: &sent.DisplayName, Color: &sent.Color, Logo: &logo})
	if invalid, ok := errors.AsType[*clientconfig.FieldError](err); ok {
		return nil, badMember("/"+invalid.Field, invalid.Err.Error())
	}
	brand.DisplayName, brand.Color = *settings.DisplayName, *settings.Color
	return logo, err
}

// byBrandName answers 404 for a brand that does not exist, and keeps text that is no name from reaching a query.
func byBrandName(handle func(x *exchange, clientID, name string) error) clientHandler {
	return func(x *exchange, client *store.Client) error {
		name, err := brandName(x), store.ErrNotFound
		if clientconfig.CheckName(name) == nil {
			err = handle(x, client.ID, name)
		}
		if errors.Is(err, store.ErrNotFound) {
			return reject(wire.CodeNotFound, "This client has no brand of that name. "+wire.PathBrands+" lists them.")
		}
		return stored(err)
	}
}

func (a *api) brand(x *exchange, clientID, name string) error {
	brand, logo, err := a.Store.BrandWithLogo(x.r.Context(), clientID, name)
	if err != nil || brand.Deleted {
		return cmp.Or(err, store.ErrNotFound)
	}
	described := describeBrand(&brand)
	described.Logo = base64.StdEncoding.EncodeToString(logo)
	return writeJSON(x, http.StatusOK, mediaJSON, &described)
}

func (a *api) deleteBrand(x *exchange, clientID, name string) error {
	return x.done(a.Store.DeleteBrand(x.r.Context(), clientID, name, a.Now()))
}

func (a *api) listBrands(x *exchange, client *store.Client) error {
	limit, err := x.pageSize(wire.MaxPageSize)
	if err != nil {
		return err
	}
	after, err := base64.RawURLEncoding.DecodeString(x.query.Get("cursor"))
	if err != nil || len(after) > 0 && clientconfig.CheckName(string(after)) != nil {
		return store.ErrBadCursor
	}
	brands, err := a.Store.Brands(x.r.Context(), client.ID, string(after), limit+1)
	if err != nil {
		return stored(err)
	}
	var page wire.Brands
	if len(brands) > limit {
		brands = brands[:limit]
		page.Next = new(base64.RawURLEncoding.EncodeToString([]byte(brands[limit-1].Name)))
	}
	for i := range brands {
		page.Items = append(page.Items, describeBrand(&brands[i]))
	}
	return writeJSON(x, http.StatusOK, mediaJSON, &page)
}
