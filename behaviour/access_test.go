package behaviour

import (
	"crypto/rand"
	"encoding/json/v2"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/scope"
	"vidimus/store"
)

func TestAccess(t *testing.T) {
	everywhere(t, nil,
		everyRouteNeedsItsScopeAndNoOther, aTokenCanBeNarrowedButNotWidened, endingOneCredentialEndsNoOther,
		aLinkNeedsNoTokenUntilItEnds, aLinkIsKeptNowhere, aDownloadHasAReadableSafeName)
}

// withCredential returns the same client's caller under a further credential.
func (c *caller) withCredential(scopes scope.Set) *caller {
	credential, secret, err := c.w.store.AddCredential(c.t.Context(), c.ID, "", scopes)
	require.NoError(c.t, err)
	other := c.w.visitor(c.t)
	other.Client, other.secret = c.Client, secret
	other.ID = credential.ID
	other.logIn()
	return other
}

func (c *caller) requestLink(id, body string) *reply {
	c.t.Helper()
	return c.do(http.MethodPost, wire.PathEvidence+"/"+id+"/links", strings.NewReader(body))
}

// link returns the path of a new link.
func (c *caller) link(id, body string) string {
	c.t.Helper()
	path, local := strings.CutPrefix(decode[wire.Link](c.requestLink(id, body).is(201)).URL, c.url)
	require.True(c.t, local)
	return path
}

// routeScopes is the contract's table, in an order in which each call succeeds.
var routeScopes = []struct {
	route, scope, body string
	status             int
}{
	{"POST /api/v1/evidence", "issue", plain, 201},
	{"POST /api/v1/evidence/batch", "issue", `{"documents": [` + plain + `]}`, 201},
	{"POST /api/v1/preview", "issue", plain, 200},
	{"GET /api/v1/evidence", "read", "", 200},
	{"GET /api/v1/evidence/{id}", "read", "", 200},
	{"GET /api/v1/evidence/{id}/pdf", "read", "", 200},
	{"POST /api/v1/evidence/{id}/links", "read", "", 201},
	{"GET /api/v1/export", "read", "", 200},
	{"GET /api/v1/usage", "read", "", 200},
	{"PUT /api/v1/evidence/{id}/hold", "manage", "", 204},
	{"DELETE /api/v1/evidence/{id}/hold", "manage", "", 204},
	{"PUT /api/v1/brands/{name}", "manage", "{}", 201},
	{"GET /api/v1/brands/{name}", "manage", "", 200},
	{"GET /api/v1/brands", "manage", "", 200},
	{"DELETE /api/v1/brands/{name}", "manage", "", 204},
	{"DELETE /api/v1/evidence/{id}", "erase", "", 204},
}

func everyRouteNeedsItsScopeAndNoOther(t testing.TB, w *world) {
	owner := w.client(t)
	fill := strings.NewReplacer("{id}", owner.issued(plain).ID, "{name}", "harbour")
	var described struct {
		Paths map[string]map[string]struct {
			Security []map[string][]string `json:"security"`
		} `json:"paths"`
	}
	require.NoError(t, json.Unmarshal(owner.get("/openapi.json").body, &described))
	only, without := map[string]*caller{}, map[string]*caller{}
	for _, name := range scope.All.Names() {
		one, _ := scope.Parse(name)
		only[name], without[name] = owner.withCredential(one), owner.withCredential(scope.All&^one)
	}

	for _, row := range routeScopes {
		method, path, _ := strings.Cut(row.route, " ")
		send := func(c *caller) *reply {
			return c.do(method, fill.Replace(path), strings.NewReader(row.body), wire.HeaderIdempotencyKey, rand.Text())
		}
		refused := maps.Clone(only)
		refused[row.scope] = without[row.scope]
		owner.spends(cost{standard: len(refused)}, func() {
			for _, c := range refused {
				r := send(c)
				r.refused(403, "insufficient_scope")
				assert.Contains(t, r.header.Get("WWW-Authenticate"), `error="insufficient_scope", scope="`+row.scope+`"`, row.route)
			}
		})
		send(only[row.scope]).is(row.status)
		assert.Equal(t, []map[string][]string{{"oauth": {row.scope}}}, described.Paths[path][strings.ToLower(method)].Security, row.route)
		delete(described.Paths[path], strings.ToLower(method))
	}
	for path, methods := range described.Paths {
		if strings.HasPrefix(path, "/api/") {
			assert.Empty(t, slices.Collect(maps.Keys(methods)), "%s is not in the table", path)
		}
	}
}

func aTokenCanBeNarrowedButNotWidened(t testing.TB, w *world) {
	c := w.client(t)
	granted := func(c *caller, asked string) wire.Token {
		return decode[wire.Token](c.requestToken(c.credentials() + "&scope=" + asked).is(200))
	}
	assert.Equal(t, "issue read erase manage", granted(c, "").Scope)
	reader := c.withCredential(scope.Read | scope.Issue)
	assert.Equal(t, "issue read", granted(reader, "").Scope)
	for _, asked := range []string{"erase", "read+manage", "everything"} {
		assert.Equal(t, "invalid_scope", decode[wire.TokenError](reader.requestToken(reader.credentials()+"&scope="+asked).is(400)).Error)
	}
	c.token = granted(c, "Read,manage").AccessToken
	c.usage()
	c.issue("k", plain).refused(403, "insufficient_scope")
}

func endingOneCredentialEndsNoOther(t testing.TB, w *world) {
	own := w.client(t)
	id := own.issued(plain).ID
	callers := []*caller{own.withCredential(scope.Read), own, own.withCredential(scope.Read)}
	var links []string
	for _, c := range callers {
		links = append(links, c.link(id, ""))
	}
	for ended, end := range []func() error{
		func() error { _, err := w.store.RevokeCredential(t.Context(), own.ID, callers[0].ID); return err },
		func() error { _, _, err := w.store.RotateSecret(t.Context(), own.Name); return err },
		func() error { own.set(store.Settings{Disabled: new(true)}); return nil },
	} {
		require.NoError(t, end())
		for n, c := range callers {
			want := []int{200, 200, 200}
			if n <= ended {
				want = []int{401, 404, 401}
			}
			assert.Equal(t, want, []int{c.get(wire.PathUsage).status, w.visitor(t).get(links[n]).status, c.requestToken(c.credentials()).status})
		}
	}
	own.set(store.Settings{Disabled: new(false)})
	w.visitor(t).get(links[2]).refused(404, "not_found")
	callers[0].requestToken(callers[0].credentials()).is(401)
	callers[2].logIn()
}

func aLinkNeedsNoTokenUntilItEnds(t testing.TB, w *world) {
	c, recipient := w.client(t), w.visitor(t)
	result := c.issued(plain)
	assert.Equal(t, w.now().Add(7*24*time.Hour).UTC(), decode[wire.Link](c.requestLink(result.ID, "").is(201)).ExpiresAt)
	short, long := c.link(result.ID, `{"expires_in": 60.0}`), c.link(result.ID, "\ufeff"+`{"expiresIn": 7776000}`)
	assert.Equal(t, c.get(result.URL).body, recipient.get(short).is(200).body)
	assert.Equal(t, "%PDF", string(recipient.get(short, "Range", "bytes=0-3").is(206).body))
	recipient.get(short + ").").is(200)
	recipient.get(short+"a").refused(404, "not_found")
	for _, body := range []string{`{"expires_in": 0}`, `{"expires_in": 7776001}`, `{"expires_in": "60"}`, `{"expires_at": 60}`, `60`} {
		c.requestLink(result.ID, body).refused(422, "invalid_body")
	}
	c.requestLink(result.ID, "expires_in=60").refused(400, "malformed_json")
	w.client(t).requestLink(result.ID, "").refused(404, "not_found")

	w.pass(t, time.Minute)
	recipient.get(short).refused(404, "not_found")
	w.pass(t, 2*store.TokenLife)
	recipient.get(long).is(200)
	c.logIn()
	c.erase(result.ID).is(204)
	recipient.get(long).refused(410, "erased")
	c.requestLink(result.ID, "").refused(410, "erased")
}

func aLinkIsKeptNowhere(t testing.TB, w *world) {
	c := w.client(t)
	link := c.link(c.issued(plain).ID, "")
	c.get(link).is(200)
	c.do(http.MethodPost, link, nil).is(405)
	c.get(link + "/more").is(404)
	assert.Empty(t, w.placesWith(t, strings.TrimPrefix(link, wire.PathLinks+"/")))
}

func aDownloadHasAReadableSafeName(t testing.TB, w *world) {
	c := w.client(t)
	for document, names := range map[string][2]string{
		referenced("order_77/a"):                                            {"order_77-a", "order_77-a"},
		`{"title": " Lease: unit 12 "}`:                                     {"Lease-unit-12", "Lease-unit-12"},
		`{"title": "Reçu de dépôt, Łódź"}`:                                  {"Recu-de-depot-Lodz", "Reçu-de-dépôt-Łódź"},
		`{"title": "契約"}`:                                                   {"evidence", "契約"},
		`{"title": "x", "reference": "../\"a\"\r\nSet-Cookie: \u202e.exe"}`: {"a-Set-Cookie-exe", "a-Set-Cookie-exe"},
		referenced(strings.Repeat("r", 5000)):                               {strings.Repeat("r", 60), strings.Repeat("r", 60)},
	} {
		answer := c.issue(rand.Text(), document, asPDF...).is(201)
		header, path := answer.header.Get("Content-Disposition"), answer.header.Get("Location")
		end := "-" + path[len(path)-len("/pdf")-8:len(path)-len("/pdf")] + ".pdf"
		assert.True(t, strings.HasPrefix(header, `attachment; filename="`+names[0]+end+`"`), header)
		_, parameters, err := mime.ParseMediaType(header)
		require.NoError(t, err)
		assert.Equal(t, names[1]+end, parameters["filename"])
		assert.Equal(t, header, c.get(path).header.Get("Content-Disposition"))
	}
}
