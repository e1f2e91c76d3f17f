package behaviour

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/internal/testenv"
)

// A fault stands in for the service, for one request.
type fault func(w http.ResponseWriter, r *http.Request, service http.Handler)

// A faultyProxy meets the requests of each route with that route's faults in turn, and then passes them on.
type faultyProxy struct {
	service http.Handler
	mu      sync.Mutex
	faults  map[string][]fault // by the path's last word
	seen    map[string]int
	due     time.Time // the end of the last Retry-After
	early   int
}

func (p *faultyProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().Before(p.due) {
		p.early++
	}
	route, start := filepath.Base(r.URL.Path), time.Now()
	p.seen[route]++
	if faults := p.faults[route]; len(faults) >= p.seen[route] {
		faults[p.seen[route]-1](w, r, p.service)
	} else {
		p.service.ServeHTTP(w, r)
	}
	if wait, err := time.ParseDuration(w.Header().Get("Retry-After") + "s"); err == nil {
		p.due = start.Add(wait)
	}
}

func refusing(code wire.Code, retryAfter string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(code.Kind().Status)
		fmt.Fprintf(w, `{"code": %q}`, code)
	}
}

func afterTheWork(then fault) fault {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		service.ServeHTTP(httptest.NewRecorder(), r)
		then(w, r, service)
	}
}

func withBody(change func([]byte) []byte) fault {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		answer := httptest.NewRecorder()
		service.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.Header().Set("Connection", "close")
		w.WriteHeader(answer.Code)
		_, _ = w.Write(change(answer.Body.Bytes()))
	}
}

func hangingUp(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func badGateway(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	http.Error(w, "<h1>Bad gateway</h1>", http.StatusBadGateway)
}

func withAnEndedToken(w http.ResponseWriter, r *http.Request, service http.Handler) {
	r.Header.Set("Authorization", "Bearer ended")
	service.ServeHTTP(w, r)
}

func TestThePythonAndNodeExamplesRetryCorrectly(t *testing.T) {
	t.Parallel()
	programs := map[string]string{testenv.Program(t, "python3"): "python/issue.py", testenv.Program(t, "node"): "node/issue.mjs"}
	type counts = map[string]int
	halved := withBody(func(body []byte) []byte { return body[:len(body)/2] })
	cases := map[string]struct {
		faults           map[string][]fault
		document, secret string // unless they are right
		requests         counts
		failure          string
		charged          int64
	}{
		"refusals": {
			faults: map[string][]fault{
				"evidence": {refusing(wire.CodeRateLimited, "1"), refusing(wire.CodeIncompleteBody, ""), withAnEndedToken},
				"pdf":      {refusing(wire.CodeUnavailable, "1")},
			},
			requests: counts{"token": 2, "evidence": 4, "pdf": 2}, charged: 1,
		},
		"unknown outcomes": {
			faults: map[string][]fault{
				"evidence": {afterTheWork(refusing(wire.CodeOutcomeUnknown, "")), refusing(wire.CodeInProgress, "1"), refusing(wire.CodeInternal, "")},
				"pdf":      {badGateway},
			},
			requests: counts{"token": 1, "evidence": 4, "pdf": 2}, charged: 1,
		},
		"broken connections": {
			faults:   map[string][]fault{"token": {hangingUp}, "evidence": {afterTheWork(hangingUp), halved}, "pdf": {halved}},
			requests: counts{"token": 2, "evidence": 3, "pdf": 2}, charged: 1,
		},
		"altered download": {
			faults:   map[string][]fault{"pdf": {withBody(func(body []byte) []byte { return bytes.Replace(body, []byte("PDF"), []byte("FDP"), 1) })}},
			requests: counts{"token": 1, "evidence": 1, "pdf": 1}, failure: "digest", charged: 1,
		},
		"conflict": {
			faults:   map[string][]fault{"evidence": {refusing(wire.CodeConflict, "")}},
			requests: counts{"token": 1, "evidence": 1}, failure: "idempotency_conflict",
		},
		"invalid document": {document: `{}`, requests: counts{"token": 1, "evidence": 1}, failure: "/title"},
		"wrong secret":     {secret: "wrong", requests: counts{"token": 1}, failure: "invalid_client"},
	}

	w := newWorld(t, embedded, nil)
	var runs sync.WaitGroup // they mostly wait, so all go at once
	defer runs.Wait()
	for interpreter, script := range programs {
		for name, test := range cases {
			runs.Go(func() {
				t.Run(filepath.Dir(script)+"/"+name, func(t *testing.T) {
					c, dir := w.client(t), t.TempDir()
					proxy := &faultyProxy{service: w.proxyUnder(t, "/seals"), faults: test.faults, seen: counts{}}
					front := httptest.NewServer(proxy)
					defer front.Close()
					require.NoError(t, os.WriteFile(filepath.Join(dir, "document.json"), []byte(cmp.Or(test.document, plain)), 0o600))

					program := exec.Command(interpreter, filepath.Join(testenv.Root(t), "examples", script), "event-1", "document.json", "out.pdf")
					var complaints strings.Builder
					program.Dir, program.Stderr = dir, &complaints
					program.Env = append(c.environment(), "SERVICE_URL="+front.URL+"/seals/", "CLIENT_SECRET="+cmp.Or(test.secret, c.secret))
					id, err := program.Output()
					front.Close()

					assert.Equal(t, test.requests, proxy.seen, complaints.String())
					assert.Zero(t, proxy.early, "requests before Retry-After was over")
					assert.Equal(t, test.charged, c.usage().Charged)
					assert.Len(t, c.list("").Items, int(test.charged))
					if test.failure != "" {
						assert.Error(t, err)
						assert.Contains(t, complaints.String(), test.failure)
						assert.NoFileExists(t, filepath.Join(dir, "out.pdf"))
						return
					}
					require.NoError(t, err, complaints.String())
					saved, err := os.ReadFile(filepath.Join(dir, "out.pdf"))
					require.NoError(t, err)
					assert.Equal(t, c.result(strings.TrimSpace(string(id))).SHA256, sha256Hex(saved))
				})
			})
		}
	}
}
