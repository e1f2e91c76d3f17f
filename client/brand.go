package client

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"

	"vidimus/api/wire"
)

// Brand is a look that a [Document] can choose by its Name.
type Brand struct {
	Name        string `json:"name"`
	DisplayName string `json:"display_name,omitzero"` // at the head of the evidence
	Color       string `json:"color,omitzero"`        // such as "#1f4e79"
	Logo        []byte `json:"logo,omitzero"`         // an image file of up to 1 MiB; [Client.Brands] leaves it out
	// LogoSHA256 tells of a logo that was left out. While it is set, [Client.PutBrand] needs a Logo.
	LogoSHA256 string `json:"logo_sha256,omitzero"`
}

// PutBrand creates a brand, or replaces it whole.
func (c *Client) PutBrand(ctx context.Context, brand Brand) error {
	sent, err := withJSON(http.MethodPut, "", brand, readNothing)
	if err != nil {
		return err
	}
	return c.doWithName(ctx, wire.PathBrands, brand.Name, sent)
}

// Brand returns a brand with its logo.
func (c *Client) Brand(ctx context.Context, name string) (Brand, error) {
	var brand Brand
	err := c.doWithName(ctx, wire.PathBrands, name, &call{method: http.MethodGet, read: readJSON(&brand)})
	return brand, err
}

// DeleteBrand keeps new documents from choosing a brand. Deleting one that does not exist is harmless.
func (c *Client) DeleteBrand(ctx context.Context, name string) error {
	err := c.doWithName(ctx, wire.PathBrands, name, &call{method: http.MethodDelete, read: readNothing})
	if errors.Is(err, ErrNotFound) { // as after an attempt whose answer was lost
		return nil
	}
	return err
}

// Brands yields the client's brands by name, without their logos. An error ends the list.
func (c *Client) Brands(ctx context.Context) iter.Seq2[Brand, error] {
	return paged[Brand](ctx, c, wire.PathBrands, url.Values{})
}
