package behaviour

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/store"
)

func TestBrands(t *testing.T) {
	everywhere(t, nil, eachDocumentChoosesItsBrand, theCacheNeverServesABrandThatChanged, aDeletedBrandStillHeadsWhatWasAccepted, brandsAreCheckedAndListed)
}

func (c *caller) putBrand(name, body string) *reply {
	c.t.Helper()
	return c.do(http.MethodPut, wire.PathBrands+"/"+name, strings.NewReader(body))
}

func (c *caller) deleteBrand(name string) *reply {
	c.t.Helper()
	return c.do(http.MethodDelete, wire.PathBrands+"/"+name, nil)
}

func branded(brand string) string {
	return fmt.Sprintf(`{"title": "Lease", "reference": "r", "brand": %q}`, brand)
}

func logoOf(t testing.TB, width int) string {
	var logo bytes.Buffer
	require.NoError(t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, width, 16))))
	return base64.StdEncoding.EncodeToString(logo.Bytes())
}

func (c *caller) firstPage(result wire.Result) string {
	return pageTexts(c.t, c.get(result.URL).is(200).body)[0]
}

func eachDocumentChoosesItsBrand(t testing.TB, w *world) {
	c := w.client(t)
	c.set(store.Settings{DisplayName: new("The Platform")})
	c.putBrand("harbour", `{"display_name": "Harbour Lettings", "logo": "`+logoOf(t, 16)+`"}`).is(201)
	results := c.batch("k", []string{branded("harbour"), plain}).created().Results
	page := c.firstPage(results[0])
	assert.Contains(t, page, "Harbour Lettings")
	assert.Contains(t, page, c.Name, "who submitted it")
	assert.NotContains(t, page, "The Platform")
	assert.Contains(t, c.firstPage(results[1]), "The Platform")

	c.spends(cost{standard: 3}, func() {
		assert.Equal(t, "/documents/1/brand", c.batch("new", []string{plain, branded("Harbour")}).refused(422, "invalid_document").Errors[0].Pointer)
		c.issue("new", `{"title": "Lease", "brand": "a\u0000"}`).refused(422, "invalid_document")
		c.post(wire.PathPreview, "", branded("other")).refused(422, "invalid_document")
	})
	w.client(t).issue("k", branded("harbour")).refused(422, "invalid_document")
}

func theCacheNeverServesABrandThatChanged(t testing.TB, w *world) {
	c := w.client(t)
	for _, look := range []string{
		`{}`, `{"display_name": "A"}`, `{"color": "#111"}`, `{"logo": "` + logoOf(t, 16) + `"}`, `{"logo": "data:image/png;base64,` + logoOf(t, 17) + `"}`,
	} {
		c.putBrand("b", look)
		assert.False(t, c.issued(branded("b")).Cached, look)
		assert.True(t, c.issued(branded("b")).Cached, look)
	}
	c.deleteBrand("b").is(204)
	c.issue("new", branded("b")).refused(422, "invalid_document")
}

func aDeletedBrandStillHeadsWhatWasAccepted(t testing.TB, w *world) {
	c := w.patientClient(t)
	c.putBrand("b", `{"display_name": "Harbour Lettings"}`).is(201)
	c.jobs().failing.Store(true)
	c.issue("failed", branded("b")).refused(500, "evidence_failed")
	c.jobs().failing.Store(false)

	release := c.hold()
	pending := c.issue("k", branded("b"), async...).accepted().Results[0]
	c.deleteBrand("b").is(204)
	c.get(wire.PathBrands+"/b").refused(404, "not_found")
	c.deleteBrand("b").refused(404, "not_found")
	w.pass(t, 11*time.Minute)
	require.NoError(t, w.store.Sweep(t.Context(), w.now()))
	_, _, err := w.store.BrandWithLogo(t.Context(), c.ID, "b")
	require.NoError(t, err, "a front that takes the call over needs it")
	release()
	assert.Contains(t, c.firstPage(c.settled(pending.ID)), "Harbour Lettings")
	assert.True(t, c.issue("k", branded("b")).created().Replayed)
	c.issue("failed", branded("b")).refused(422, "invalid_document")

	require.NoError(t, w.store.Sweep(t.Context(), w.now()))
	_, _, err = w.store.BrandWithLogo(t.Context(), c.ID, "b")
	assert.ErrorIs(t, err, store.ErrNotFound)
}

func brandsAreCheckedAndListed(t testing.TB, w *world) {
	c := w.client(t)
	for body, pointer := range map[string]string{
		`{"color": "blue"}`: "/color", `{"logo": "bm8gbG9nbw=="}`: "/logo", `{"logo": "https://example.com/logo.png"}`: "/logo",
		`{"display_name": "a\nb"}`: "/display_name", `{"colour": "#111"}`: "/colour", `{"name": "Harbour"}`: "/name", `{"color": 1}`: "/color", "\n": "", `null`: "",
	} {
		assert.Equal(t, pointer, c.putBrand("a", body).refused(422, "invalid_body").Errors[0].Pointer, body)
	}
	c.putBrand("a%00", "{}").refused(400, "invalid_parameter")
	c.get(wire.PathBrands+"/a%00").refused(404, "not_found")
	c.get(wire.PathBrands+"?cursor=AA").refused(400, "invalid_parameter")

	c.putBrand("b", `{"color": "111"}`).is(201)
	c.putBrand("b", `{"displayName": " B ", "logo": "`+logoOf(t, 16)+`"}`).is(200)
	c.putBrand("a%CC%88%2F", `{}`).is(201)
	c.issued(branded("ä/"))
	c.putBrand("Z", `{"color": "1F4"}`).is(201)
	b := decode[wire.Brand](c.get(wire.PathBrands + "/b").is(200))
	assert.Equal(t, wire.Brand{Name: "b", DisplayName: "B", Logo: logoOf(t, 16), LogoSHA256: b.LogoSHA256}, b)

	first := decode[wire.Brands](c.get(wire.PathBrands + "?limit=2").is(200))
	assert.Equal(t, []wire.Brand{{Name: "Z", Color: "#11ff44"}, {Name: "b", DisplayName: "B", LogoSHA256: b.LogoSHA256}}, first.Items)
	assert.Equal(t, wire.Brands{Items: []wire.Brand{{Name: "ä/"}}}, decode[wire.Brands](c.get(wire.PathBrands+"?cursor="+*first.Next).is(200)))
	assert.Empty(t, decode[wire.Brands](w.client(t).get(wire.PathBrands).is(200)).Items)
}
