package behaviour

import (
	"bytes"
	"crypto/rand"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/store"
)

// A caller talks to one front from one address. Without a client it is the public.
type caller struct {
	t       testing.TB
	w       *world
	url     string
	address string

	store.Client
	secret, token string
}

// A reply is an answer, read whole.
type reply struct {
	t      testing.TB
	status int
	header http.Header
	body   []byte
}

// do sends a request. Headers are names and values in turn.
func (c *caller) do(method, path string, body io.Reader, headers ...string) *reply {
	c.t.Helper()
	return c.send(c.request(method, path, body, headers...))
}

func (c *caller) send(request *http.Request) *reply {
	c.t.Helper()
	response, err := c.w.http.Do(request)
	require.NoError(c.t, err)
	return c.read(request, response)
}

func (c *caller) read(request *http.Request, response *http.Response) *reply {
	c.t.Helper()
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	r := &reply{t: c.t, status: response.StatusCode, header: response.Header, body: body}
	conform(c.t, request, r)
	return r
}

func (c *caller) request(method, path string, body io.Reader, headers ...string) *http.Request {
	request, err := http.NewRequest(method, c.url+path, body)
	require.NoError(c.t, err)
	request.Header.Set("X-Forwarded-For", c.address)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

func (c *caller) get(path string, headers ...string) *reply {
	c.t.Helper()
	return c.do(http.MethodGet, path, nil, headers...)
}

func (c *caller) post(path, key, body string, headers ...string) *reply {
	c.t.Helper()
	return c.do(http.MethodPost, path, strings.NewReader(body), append(headers, wire.HeaderIdempotencyKey, key)...)
}

func (c *caller) issue(key, document string, headers ...string) *reply {
	c.t.Helper()
	return c.post(wire.PathEvidence, key, document, headers...)
}

func (c *caller) batch(key string, documents []string, headers ...string) *reply {
	c.t.Helper()
	return c.post(wire.PathBatch, key, `{"documents": [`+strings.Join(documents, ",")+`]}`, headers...)
}

// issued returns the evidence of a document sent under a new key.
func (c *caller) issued(document string, headers ...string) wire.Result {
	c.t.Helper()
	return c.issue(rand.Text(), document, headers...).created().Results[0]
}

func (c *caller) result(id string) wire.Result {
	c.t.Helper()
	return decode[wire.Result](c.get(wire.PathEvidence + "/" + id).is(http.StatusOK))
}

// settled polls until the evidence is no longer pending. Its client needs a standard limit to match.
func (c *caller) settled(id string) (result wire.Result) {
	c.t.Helper()
	await(c.t, func() bool {
		result = c.result(id)
		return result.Status != wire.Pending
	})
	return result
}

func (c *caller) erase(id string) *reply {
	c.t.Helper()
	return c.do(http.MethodDelete, wire.PathEvidence+"/"+id, nil)
}

func (c *caller) list(query string) wire.Page {
	c.t.Helper()
	return decode[wire.Page](c.get(wire.PathEvidence + "?" + query).is(http.StatusOK))
}

func (c *caller) usage() wire.Usage {
	c.t.Helper()
	return decode[wire.Usage](c.get(wire.PathUsage).is(http.StatusOK))
}

func (c *caller) requestToken(form string, headers ...string) *reply {
	c.t.Helper()
	return c.do(http.MethodPost, wire.PathToken, strings.NewReader(form), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

func (c *caller) credentials() string {
	return "grant_type=client_credentials&client_id=" + c.ID + "&client_secret=" + c.secret
}

func (c *caller) logIn() {
	c.t.Helper()
	c.token = decode[wire.Token](c.requestToken(c.credentials()).is(http.StatusOK)).AccessToken
}

// set changes the client as its operator would.
func (c *caller) set(settings store.Settings) {
	c.t.Helper()
	_, err := c.w.store.SetClient(c.t.Context(), c.Name, settings)
	require.NoError(c.t, err)
}

// A cost is a row of the table of what each outcome spends.
type cost struct{ standard, evidence, charge int }

// spends checks what some calls cost. Each look at the usage spends a standard unit of its own.
func (c *caller) spends(want cost, calls func()) {
	c.t.Helper()
	before := c.usage()
	calls()
	after := c.usage()
	assert.Equal(c.t, want, cost{
		standard: before.Limits.Standard.Remaining - after.Limits.Standard.Remaining - 1,
		evidence: before.Limits.Evidence.Remaining - after.Limits.Evidence.Remaining,
		charge:   int(after.Charged - before.Charged),
	})
}

func (r *reply) is(status int) *reply {
	r.t.Helper()
	require.Equal(r.t, status, r.status, "%.500s", r.body)
	return r
}

func (r *reply) created() wire.Answer {
	r.t.Helper()
	return decode[wire.Answer](r.is(http.StatusCreated))
}

func (r *reply) accepted() wire.Answer {
	r.t.Helper()
	return decode[wire.Answer](r.is(http.StatusAccepted))
}

// refused takes the status and the code as callers know them, not from the service's own tables.
func (r *reply) refused(status int, code wire.Code) wire.Problem {
	r.t.Helper()
	require.Equal(r.t, "application/problem+json", r.is(status).header.Get("Content-Type"))
	problem := decode[wire.Problem](r)
	assert.Equal(r.t, code, problem.Code)
	return problem
}

func (r *reply) limited(counter string) {
	r.t.Helper()
	assert.Equal(r.t, counter, r.refused(429, "realtime_rate_limited").Counter)
}

func decode[T any](r *reply) (value T) {
	r.t.Helper()
	require.NoError(r.t, json.UnmarshalRead(bytes.NewReader(r.body), &value, json.RejectUnknownMembers(true)), "%.500s", r.body)
	return value
}

// together makes n calls at once.
func together(n int, call func(i int) *reply) []*reply {
	replies := make([]*reply, n)
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { replies[i] = call(i) })
	}
	calls.Wait()
	return replies
}

func statuses(replies []*reply) map[int]int {
	counts := map[int]int{}
	for _, r := range replies {
		if r != nil { // its call has failed the test already
			counts[r.status]++
		}
	}
	return counts
}

func ids(results []wire.Result) (ids []string) {
	for _, result := range results {
		ids = append(ids, result.ID)
	}
	return ids
}

// plain has no reference, and so is never cached.
const plain = `{"title": "Consent record"}`

func referenced(reference string) string {
	return fmt.Sprintf(`{"title": "Consent record", "reference": %q}`, reference)
}

var (
	async = []string{"Prefer", "respond-async"}
	asPDF = []string{"Accept", "application/pdf"}
	fresh = []string{"Cache-Control", "no-cache"}
)
