package worker

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/redisconn"
	"vidimus/internal/testenv"
	"vidimus/signing/signingtest"
)

// sealingStub is a stub with a real root.
type sealingStub struct {
	*stub
	seal Seal
}

func (s sealingStub) Fleet() Fleet { return Fleet{Capacity: 1, Seals: []Seal{s.seal}} }

func TestReadinessSaysWhyAWorkerGetsNoJobs(t *testing.T) {
	t.Parallel()
	server, authority := testenv.Redis(t), signingtest.NewAuthority()
	defer authority.Close()
	root := authority.Root.Chain[0].Raw
	client, err := redisconn.Open(server.URL)
	require.NoError(t, err)
	runner := sealingStub{newStub(1), Seal{Level: "B-B", Root: root}}
	worker := NewServer(client, runner, discard)
	stop := serve(t, worker)

	var sealErr error
	health := worker.Health(func() error { return sealErr })
	get := func(path string) string {
		answer := httptest.NewRecorder()
		health.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
		return fmt.Sprint(answer.Code, " ", answer.Body)
	}
	await := func(pattern string) {
		t.Helper()
		require.EventuallyWithT(t, func(t *assert.CollectT) { assert.Regexp(t, pattern, get("/readyz")) }, time.Minute, 5*time.Millisecond)
		assert.Equal(t, "200 ok\n", get("/healthz"))
	}

	await("^503 no front has said")
	front := startFront(t, server.URL, 0)
	await("^503 the root .* is not one of this installation's")
	front.SetRoots(Roots{Accepted: [][]byte{root}})
	await("^200 ok")

	sealErr = errors.New("the certificate has expired")
	await("^503 cannot seal: the certificate has expired")
	sealErr = nil

	stopOther := startWorker(t, server.URL, sealingStub{newStub(1), Seal{Level: "B-T", Root: root}})
	await("^503 it has B-B .* other workers have B-T")
	stopOther()
	await("^200 ok")

	server.Kill()
	await("^503 Redis is unavailable: .")
	server.Start()
	await("^200 ok")

	awaitCapacity(t, front, 1)
	held := runInBackground(t.Context(), front, heldJob)
	<-runner.started
	go stop()
	await("^503 draining")
	close(runner.release)
	assert.NoError(t, <-held)
}
