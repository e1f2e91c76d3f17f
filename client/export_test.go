package client_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/client"
)

func TestAnExportIsWholeOrAnError(t *testing.T) {
	since := time.Now()
	answer, err := exampleClient.Issue(t.Context(), consent)
	require.NoError(t, err)
	var whole bytes.Buffer
	require.NoError(t, exampleClient.Export(t.Context(), &whole, since, time.Time{}))
	archive, err := zip.NewReader(bytes.NewReader(whole.Bytes()), int64(whole.Len()))
	require.NoError(t, err)
	require.Len(t, archive.File, 3)
	assert.Equal(t, answer.Results[0].ID+".pdf", archive.File[0].Name)

	refusals := []reply{lost, problem(wire.CodeRateLimited, "20"), problem(wire.CodeInvalidToken, "")}
	scripted(t, append(refusals, reply{status: 200, body: whole.String()}), func(t *testing.T, c *client.Client, service *script) {
		var got bytes.Buffer
		require.NoError(t, c.Export(t.Context(), &got, time.Time{}, time.Time{}))
		assert.Equal(t, whole.Bytes(), got.Bytes())
		assert.Equal(t, 2, service.tokens)
	})
	for _, length := range []int{1, whole.Len() / 2, whole.Len() - 22, whole.Len() - 1} {
		scripted(t, []reply{{status: 200, body: whole.String()[:length]}}, func(t *testing.T, c *client.Client, service *script) {
			assert.ErrorContains(t, c.Export(t.Context(), io.Discard, time.Time{}, time.Time{}), "not whole")
			assert.Len(t, service.requests, 1, "a second attempt would write after the first")
		})
	}
}

// trickle answers an export with a byte after each pause.
type trickle struct {
	script
	pause time.Duration
}

func (s *trickle) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Path == wire.PathToken {
		return s.script.RoundTrip(r)
	}
	body, sender := io.Pipe()
	go func() {
		for _, b := range []byte("statement.pdfPK\x05\x06" + strings.Repeat("\x00", 18)) {
			select {
			case <-time.After(s.pause):
				_, _ = sender.Write([]byte{b})
			case <-r.Context().Done():
				sender.CloseWithError(context.Cause(r.Context()))
				return
			}
		}
		sender.Close()
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

func TestAnExportMayTakeLongButNotStall(t *testing.T) {
	for pause, want := range map[time.Duration]error{4 * time.Minute: nil, 6 * time.Minute: context.DeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			c, err := client.New(client.Config{
				URL: "https://evidence.example.com", ClientID: "id", ClientSecret: "secret",
				HTTPClient: &http.Client{Transport: &trickle{pause: pause}, Timeout: time.Minute},
			})
			require.NoError(t, err)
			assert.ErrorIs(t, c.Export(t.Context(), io.Discard, time.Time{}, time.Time{}), want)
		})
	}
}
