package main

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2/clientcredentials"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
)

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

// front is `vidimus serve` as a process.
type front struct {
	*testenv.Process
	t   testing.TB
	url string
}

func startFront(t testing.TB, args ...string) *front {
	return startFrontUnder(t, nil, args...)
}

// startFrontUnder puts the words of launcher before the command.
func startFrontUnder(t testing.TB, launcher []string, args ...string) *front {
	t.Helper()
	address := "127.0.0.1:" + testenv.FreePort(t)
	f := &front{t: t, url: "http://" + address}
	f.Process = testenv.Serve(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}, append(append(launcher, "vidimus", "serve", "--listen", address), args...)...)
	return f
}

func addClient(t testing.TB, data string) (client clientView) {
	t.Helper()
	output := mustRun(t, "client", "add", "shop", "--data", data, "--json", "--standard", "1000000", "--evidence", "1000000")
	require.NoError(t, json.Unmarshal(output, &client))
	return client
}

// apiCaller makes a client's requests.
type apiCaller struct {
	*front
	token string
}

func (f *front) as(client clientView) apiCaller {
	f.t.Helper()
	credentials := clientcredentials.Config{ClientID: client.ClientID, ClientSecret: client.ClientSecret, TokenURL: f.url + wire.PathToken}
	token, err := credentials.Token(f.t.Context())
	require.NoError(f.t, err)
	return apiCaller{f, token.AccessToken}
}

type reply struct {
	status int
	body   []byte
}

// try takes headers as "Name: value".
func (c apiCaller) try(method, path string, body []byte, headers ...string) (reply, error) {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	for _, header := range append(headers, "Authorization: Bearer "+c.token) {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return reply{}, err
	}
	content, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, content}, errors.Join(err, response.Body.Close())
}

func (c apiCaller) do(method, path string, body []byte, headers ...string) reply {
	c.t.Helper()
	answer, err := c.try(method, path, body, headers...)
	require.NoError(c.t, err)
	return answer
}

func (c apiCaller) issue(key string, document []byte, headers ...string) reply {
	c.t.Helper()
	return c.do(http.MethodPost, wire.PathEvidence, document, append(headers, "Idempotency-Key: "+key)...)
}

func (c apiCaller) get(path string) reply {
	c.t.Helper()
	return c.do(http.MethodGet, path, nil)
}

func (c apiCaller) totals() wire.Totals {
	c.t.Helper()
	return decode[wire.Usage](c.t, c.get(wire.PathUsage), http.StatusOK).Totals
}

func decode[T wire.Answer | wire.Usage | wire.Page | wire.Result | wire.Brand](t testing.TB, answer reply, status int) (value T) {
	t.Helper()
	require.Equal(t, status, answer.status, "%s", answer.body)
	require.NoError(t, json.Unmarshal(answer.body, &value))
	return value
}
