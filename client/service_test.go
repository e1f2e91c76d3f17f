package client_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"vidimus/api/wire"
	"vidimus/client"
	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/service/servicetest"
)

func connect(t *testing.T, address string, account servicetest.Client) *client.Client {
	c, err := client.New(client.Config{URL: address, ClientID: account.ID, ClientSecret: account.Secret})
	require.NoError(t, err)
	return c
}

// lossyProxy passes every request on, and loses a third of the answers once the service has given them.
type lossyProxy struct {
	sync.Mutex
	random           *rand.Rand
	answers, dropped int
}

func (p *lossyProxy) start(t *testing.T, target string) string {
	address, err := url.Parse(target)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.Lock()
		fate := p.random.IntN(9)
		if p.answers++; fate < 3 {
			p.dropped++
		}
		p.Unlock()
		if fate >= 3 {
			proxy.ServeHTTP(w, r)
			return
		}
		answer := httptest.NewRecorder()
		proxy.ServeHTTP(answer, r)
		switch fate {
		case 0:
			w.WriteHeader(http.StatusBadGateway)
			return
		case 1:
			w.WriteHeader(answer.Code)
			_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()/2])
			_ = http.NewResponseController(w).Flush()
		}
		panic(http.ErrAbortHandler)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestLostAnswersAreNeitherLostNorChargedTwice(t *testing.T) {
	const documents = 1000
	front := servicetest.Start(t, service.Config{})
	account := servicetest.AddClient(t, front.Store, "shop", servicetest.Unlimited())
	proxy := &lossyProxy{random: rand.New(rand.NewPCG(4, 8))}
	c := connect(t, proxy.start(t, front.URL), account)

	ids := make([]string, documents)
	var calls errgroup.Group
	calls.SetLimit(100)
	for i := range documents {
		calls.Go(func() error {
			// Without a reference a document is never cached, so a second run of it would be a second PDF.
			answer, err := c.Issue(t.Context(), client.Document{Title: fmt.Sprint("Parcel ", i)})
			if err == nil {
				ids[i] = answer.Results[0].ID
			}
			return err
		})
	}
	require.NoError(t, calls.Wait())

	usage, err := c.Usage(t.Context())
	require.NoError(t, err)
	assert.Equal(t, wire.Totals{Documents: documents, Charged: documents}, usage.Totals)
	assert.ElementsMatch(t, ids, listed(t, c, client.Filter{}), "over two pages")
	proxy.Lock()
	defer proxy.Unlock()
	assert.InDelta(t, 1.0/3, float64(proxy.dropped)/float64(proxy.answers), 0.04)
}

func listed(t *testing.T, c *client.Client, filter client.Filter) (ids []string) {
	for result, err := range c.List(t.Context(), filter) {
		require.NoError(t, err)
		ids = append(ids, result.ID)
	}
	return ids
}

func TestEveryRoute(t *testing.T) {
	front := servicetest.Start(t, service.Config{CacheLife: time.Hour})
	account := servicetest.AddClient(t, front.Store, "shop", servicetest.Unlimited())
	c, ctx := connect(t, front.URL, account), t.Context()
	issue := func(document client.Source, options ...client.Option) client.Answer {
		answer, err := c.Issue(ctx, document, options...)
		require.NoError(t, err)
		return answer
	}
	order, key := client.Document{Title: "Order", Reference: "a&b =ü"}, client.WithKey(` "é\ `)

	first := issue(order, key).Results[0]
	assert.True(t, issue(order, key).Replayed)
	assert.True(t, issue(order).Results[0].Cached)
	fresh := issue(order, client.Fresh(), client.Async()).Results[0]
	assert.NotEqual(t, first.ID, fresh.ID)
	fresh, err := c.Wait(ctx, fresh.ID)
	require.NoError(t, err)
	assert.Equal(t, wire.Completed, fresh.Status)

	withMark := append([]byte("\ufeff"), testenv.Sample(t, "chargeback")...)
	batch, err := c.IssueBatch(ctx, []client.Source{consent, client.JSON(withMark)})
	require.NoError(t, err)
	assert.Equal(t, "dispute-55310", batch.Results[1].Reference)

	assert.Equal(t, []string{fresh.ID, first.ID}, listed(t, c, client.Filter{Reference: order.Reference}))
	assert.Len(t, listed(t, c, client.Filter{Since: first.CreatedAt.Add(-time.Hour), Until: first.CreatedAt.Add(time.Hour)}), 4)
	assert.Empty(t, listed(t, c, client.Filter{Since: first.CreatedAt.Add(time.Hour)}))

	pdf, err := c.PDF(ctx, first.ID)
	require.NoError(t, err)
	assert.True(t, bytes.HasPrefix(pdf, []byte("%PDF-")))
	assert.EqualValues(t, first.Size, len(pdf))

	_, err = c.Issue(ctx, consent, key)
	assert.ErrorIs(t, err, client.ErrConflict)
	for range 2 { // as when the first answer is lost
		require.NoError(t, c.Erase(ctx, first.ID))
	}
	_, err = c.PDF(ctx, first.ID)
	assert.ErrorIs(t, err, client.ErrErased)
	for _, id := range []string{"unknown", "", "..", "../usage"} {
		_, err = c.Get(ctx, id)
		assert.ErrorIs(t, err, client.ErrNotFound, id)
	}

	_, err = c.Issue(ctx, client.Document{Title: "Order", Events: []client.Event{{Action: "Paid"}}})
	assert.ErrorIs(t, err, client.ErrInvalidDocument)
	apiErr, ok := errors.AsType[*client.Error](err)
	require.True(t, ok)
	assert.Equal(t, "/events/0/at", apiErr.Errors[0].Pointer)
	assert.NotEmpty(t, apiErr.RequestID)

	account.Secret = "wrong"
	_, err = connect(t, front.URL, account).Usage(ctx)
	assert.ErrorIs(t, err, client.ErrCredentials)
}

func TestKeepingARecord(t *testing.T) {
	front := servicetest.Start(t, service.Config{})
	account := servicetest.AddClient(t, front.Store, "shop", servicetest.Unlimited())
	c, ctx := connect(t, front.URL, account), t.Context()

	brand := client.Brand{Name: "Müller/Söhne 100%", Color: "#1f4e79", Logo: []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M0 0L9 9H0z"/></svg>`)}
	require.NoError(t, c.PutBrand(ctx, brand))
	stored, err := c.Brand(ctx, brand.Name)
	require.NoError(t, err)
	assert.Equal(t, brand.Logo, stored.Logo)
	require.NoError(t, c.PutBrand(ctx, stored))
	var brands []client.Brand
	for listed, err := range c.Brands(ctx) {
		require.NoError(t, err)
		brands = append(brands, listed)
	}
	assert.Equal(t, []client.Brand{{Name: brand.Name, Color: brand.Color, LogoSHA256: stored.LogoSHA256}}, brands)
	assert.ErrorContains(t, c.PutBrand(ctx, brands[0]), "send the logo again")

	record := client.Record{Tags: []string{"person:1", "a&b"}, EraseAfter: time.Now().Add(time.Hour).UTC().Truncate(time.Second)}
	answer, err := c.Issue(ctx, client.Document{Title: "Order", Brand: brand.Name, Record: record})
	require.NoError(t, err)
	id := answer.Results[0].ID
	assert.Equal(t, record.EraseAfter, answer.Results[0].EraseAfter)
	assert.Equal(t, []string{id}, listed(t, c, client.Filter{Tags: record.Tags, Status: wire.Completed}))
	assert.Empty(t, listed(t, c, client.Filter{Tags: []string{"person:1", "other"}}))
	for range 2 {
		require.NoError(t, c.DeleteBrand(ctx, brand.Name))
	}

	link, err := c.Link(ctx, id, time.Minute)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), link.ExpiresAt, time.Hour)
	today := answer.Results[0].CreatedAt.Truncate(24 * time.Hour)
	for since, charged := range map[time.Time]int64{today: 1, today.AddDate(0, 0, 2): 0} {
		usage, err := c.UsageBetween(ctx, since, since.AddDate(0, 0, 2))
		require.NoError(t, err)
		assert.Equal(t, charged, usage.Charged)
	}

	reader, err := client.New(client.Config{URL: front.URL, ClientID: account.ID, ClientSecret: account.Secret, Scope: "read"})
	require.NoError(t, err)
	assert.ErrorIs(t, reader.Erase(ctx, id), client.ErrScope)
	require.NoError(t, c.Hold(ctx, id, "Case 114"))
	assert.ErrorIs(t, c.Erase(ctx, id), client.ErrRetained)
	require.NoError(t, c.Release(ctx, id))
	require.NoError(t, c.Erase(ctx, id))
}

func TestWebhooks(t *testing.T) {
	type delivery struct {
		header http.Header
		body   string
	}
	deliveries := make(chan delivery, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		deliveries <- delivery{r.Header, string(body)}
	}))
	defer receiver.Close()
	front := servicetest.Start(t, service.Config{})
	settings := servicetest.Unlimited()
	settings.WebhookURL = &receiver.URL
	account := servicetest.AddClient(t, front.Store, "shop", settings)

	answer, err := connect(t, front.URL, account).Issue(t.Context(), consent, client.Async())
	require.NoError(t, err)
	sent := <-deliveries
	read := func(body, secret string) (client.Webhook, error) {
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
		request.Header = sent.header
		return client.ReadWebhook(request, secret)
	}

	webhook, err := read(sent.body, account.WebhookSecret)
	require.NoError(t, err)
	assert.NotEmpty(t, webhook.ID)
	assert.Equal(t, wire.EventCompleted, webhook.Type)
	assert.Equal(t, answer.Results[0].ID, webhook.Data.ID)

	_, err = read(strings.Replace(sent.body, "completed", "failed", 1), account.WebhookSecret)
	assert.ErrorContains(t, err, "no matching signature")
	_, err = read(sent.body, "whsec_b3RoZXI=")
	assert.ErrorContains(t, err, "no matching signature")
	_, err = read(sent.body, "")
	assert.ErrorContains(t, err, "empty")
}

func TestTheServerIsNotImported(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	require.NoError(t, err)
	assert.ElementsMatch(t, strings.Fields(string(imports)),
		[]string{"vidimus/client", "vidimus/api/wire", "vidimus/internal/backoff", "github.com/standard-webhooks/standard-webhooks/libraries/go"})
}
