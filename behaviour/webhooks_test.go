package behaviour

import (
	"context"
	"encoding/json/v2"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/store"
)

func TestWebhooks(t *testing.T) {
	everywhere(t, nil,
		eachOutcomeIsReportedAndSigned, aWebhookIsRetriedUntilItArrives, aWebhookIsGivenUpAfterADay,
		aSlowReceiverDelaysNobodyElse, aFailureIsNotReportedOnceItsCallRunsAgain, removingTheURLDropsItsDeliveries)
}

// What a receiver can do instead of answering.
const (
	stall = iota
	hangUp
)

// A receiver answers webhooks with a status.
type receiver struct {
	*httptest.Server
	t        testing.TB
	status   atomic.Int32
	received chan webhook
}

type webhook struct {
	path   string
	header http.Header
	body   []byte
	wire.Event
}

// listen points the client's webhook at a new receiver.
func (c *caller) listen(status int32) *receiver {
	r := &receiver{t: c.t, received: make(chan webhook, 1000)}
	r.status.Store(status)
	ended := make(chan struct{})
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		status := r.status.Load()
		r.received <- webhook{path: request.URL.Path, header: request.Header, body: body}
		switch status {
		case stall:
			<-ended
			return
		case hangUp:
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(int(status))
	}))
	c.set(store.Settings{WebhookURL: new(r.URL + "/hook-with-a-secret")})
	c.t.Cleanup(func() {
		// Its port may soon be somebody else's. A front that has stopped sends nothing, so the error does not matter.
		_, _ = c.w.store.SetClient(context.Background(), c.Name, store.Settings{WebhookURL: new("")})
		close(ended)
		r.Close()
	})
	return r
}

func (r *receiver) next() webhook {
	r.t.Helper()
	await(r.t, func() bool { return len(r.received) > 0 })
	hook := <-r.received
	validate(r.t, hook.body, "webhooks", "evidence", "post", "requestBody", "content", "application/json", "schema")
	require.NoError(r.t, json.Unmarshal(hook.body, &hook.Event))
	return hook
}

// dueBy reports whether the outbox has something for the client that falls due by then.
func (c *caller) dueBy(then time.Time) bool {
	clients, err := c.w.store.ClientsWithDeliveries(c.t.Context(), then)
	require.NoError(c.t, err)
	return slices.ContainsFunc(clients, func(client store.Client) bool { return client.ID == c.ID })
}

func (c *caller) awaitEmptyOutbox() {
	await(c.t, func() bool { return !c.dueBy(c.w.now().AddDate(1, 0, 0)) })
}

func eachOutcomeIsReportedAndSigned(t testing.TB, w *world) {
	c := w.client(t)
	receiver := c.listen(204)
	id := c.issue("a", referenced("r"), async...).accepted().Results[0].ID
	hook := receiver.next()
	assert.Equal(t, wire.EventCompleted, hook.Type)
	assert.Equal(t, c.result(id), hook.Data)
	assert.Equal(t, strconv.FormatInt(w.now().Unix(), 10), hook.header.Get("webhook-timestamp"))
	verifier, err := standardwebhooks.NewWebhook(c.WebhookSecret)
	require.NoError(t, err)
	assert.NoError(t, verifier.VerifyIgnoringTimestamp(hook.body, hook.header))

	c.jobs().failing.Store(true)
	id = c.issue("b", plain, async...).accepted().Results[0].ID
	hook = receiver.next()
	assert.Equal(t, wire.EventFailed, hook.Type)
	assert.Equal(t, c.result(id), hook.Data)

	c.issue("a", referenced("r")).created()
	c.awaitEmptyOutbox()
	assert.Empty(t, receiver.received, "a replay reports nothing")

	cached := c.issued(referenced("r"))
	require.True(t, cached.Cached)
	assert.Equal(t, cached, receiver.next().Data)
}

func aWebhookIsRetriedUntilItArrives(t testing.TB, w *world) {
	c := w.client(t)
	receiver := c.listen(http.StatusTemporaryRedirect)
	result := c.issued(referenced("r"))
	first := receiver.next()
	await(t, func() bool { return c.dueBy(w.now().Add(5 * time.Second)) })
	assert.Empty(t, receiver.received, "a redirect is not followed")

	c.erase(result.ID).is(204)
	receiver.status.Store(200)
	w.pass(t, 5*time.Second)
	second := receiver.next()
	assert.Equal(t, first.path, second.path)
	assert.Equal(t, first.header.Get("webhook-id"), second.header.Get("webhook-id"))
	assert.Empty(t, second.Data.Reference, "it was erased meanwhile")
	c.awaitEmptyOutbox()
}

func aWebhookIsGivenUpAfterADay(t testing.TB, w *world) {
	c := w.client(t)
	receiver := c.listen(500)
	const series = `vidimus_webhook_attempts_total{result="given_up"}`
	givenUp := w.measured(t, series)
	c.issued(plain)
	receiver.next()
	await(t, func() bool { return c.dueBy(w.now().Add(5 * time.Second)) })
	w.pass(t, 24*time.Hour-10*time.Second)
	receiver.next()
	await(t, func() bool { return c.dueBy(w.now().Add(10 * time.Second)) })

	receiver.status.Store(hangUp)
	w.pass(t, 10*time.Second)
	c.awaitEmptyOutbox()
	assert.Contains(t, w.log.String(), "gave up a webhook")
	assert.Equal(t, givenUp+1, w.measured(t, series))
	assert.False(t, strings.Contains(w.log.String(), "hook-with-a-secret"), "the log holds the URL")
}

func aSlowReceiverDelaysNobodyElse(t testing.TB, w *world) {
	slow, other := w.client(t), w.client(t)
	stuck, prompt := slow.listen(stall), other.listen(200)
	slow.batch("k", slices.Repeat([]string{plain}, 20)).created()
	stuck.next()
	id := other.issued(plain).ID
	assert.Equal(t, id, prompt.next().Data.ID)
	assert.True(t, slow.dueBy(w.now()), "the slow receiver's own are still waiting")
}

func aFailureIsNotReportedOnceItsCallRunsAgain(t testing.TB, w *world) {
	c := w.client(t)
	receiver := c.listen(500)
	c.jobs().failing.Store(true)
	c.issue("k", plain).refused(500, "evidence_failed")
	assert.Equal(t, wire.EventFailed, receiver.next().Type)
	await(t, func() bool { return c.dueBy(w.now().Add(5 * time.Second)) })

	receiver.status.Store(200)
	c.jobs().failing.Store(false)
	c.issue("k", plain).created()
	assert.Equal(t, wire.EventCompleted, receiver.next().Type)
	w.pass(t, 5*time.Second)
	c.awaitEmptyOutbox()
	assert.Empty(t, receiver.received)
}

func removingTheURLDropsItsDeliveries(t testing.TB, w *world) {
	c := w.client(t)
	receiver := c.listen(500)
	c.issued(plain)
	receiver.next()
	await(t, func() bool { return c.dueBy(w.now().Add(5 * time.Second)) })

	c.set(store.Settings{WebhookURL: new("")})
	w.pass(t, 5*time.Second)
	c.awaitEmptyOutbox()
	assert.Empty(t, receiver.received)
}

func TestWebhooksAndKeysSurviveARestart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, embedded, nil)
	c := w.client(t)
	receiver := c.listen(500)
	id := c.issue("k", plain).created().Results[0].ID
	receiver.next()

	require.NoError(t, w.front.Stop())
	receiver.status.Store(200)
	w.pass(t, time.Minute)
	w.start(t)
	c.url = w.front.URL
	assert.Equal(t, id, receiver.next().Data.ID)
	assert.True(t, c.issue("k", plain).created().Replayed)
}
