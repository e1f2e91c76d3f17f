package api

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"vidimus/admission"
	"vidimus/api/transfer"
	"vidimus/api/wire"
	"vidimus/store"
)

// An exchange is one request and its answer.
type exchange struct {
	w       http.ResponseWriter
	r       *http.Request
	query   url.Values      // see readQuery
	grant   store.Grant     // see authenticate
	meter   admission.Meter // for the RateLimit headers
	outcome Outcome
}

// A handler answers, or returns the error to answer with.
type handler func(*exchange) error

// methods are the handlers of one path.
type methods map[string]handler

func (m methods) dispatch(x *exchange) error {
	method := x.r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	if handle := m[method]; handle != nil {
		return handle(x)
	}
	allowed := strings.Replace(strings.Join(slices.Sorted(maps.Keys(m)), ", "), "GET", "GET, HEAD", 1)
	x.w.Header().Set("Allow", allowed)
	return reject(wire.CodeMethodNotAllowed, "This route takes "+allowed+".")
}

// serve does for handle what every request needs: an id, errors as problems, and a report of the outcome.
func (a *api) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		x := &exchange{w: w, r: r, outcome: Outcome{Route: r.Pattern, RequestID: a.requestID(r)}}
		header := w.Header()
		header[wire.HeaderRequestID] = []string{x.outcome.RequestID}
		header["Cache-Control"] = []string{"no-store"}
		header["X-Content-Type-Options"] = []string{"nosniff"}

		if err := guard(handle, x); err != nil {
			a.answerProblem(x, problemFor(err))
		}
		x.outcome.Duration = time.Since(start)
		a.report(x)
		if x.outcome.Status >= http.StatusBadRequest {
			transfer.Linger(w, r)
		}
	}
}

func guard(handle handler, x *exchange) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = fmt.Errorf("panic: %w\n%s", cause, debug.Stack())
		default: // its value may quote the request
			err = fmt.Errorf("panic with a %T\n%s", cause, debug.Stack())
		}
	}()
	return handle(x)
}

var plainID = regexp.MustCompile(`^[\w.-]{8,64}$`)

// requestID keeps the id that a trusted proxy gave the request, so that its log and ours can be joined.
func (a *api) requestID(r *http.Request) string {
	if id := r.Header.Get(wire.HeaderRequestID); id != "" && a.proxies.trust(parseAddress(r.RemoteAddr)) && plainID.MatchString(id) {
		return id
	}
	return strconv.FormatUint(rand.Uint64()|1<<63, 16)
}

// writeHeader ends the headers of every answer.
func (x *exchange) writeHeader(status int) {
	setRateLimit(x.w.Header(), x.meter.Decision)
	x.outcome.Status = status
	x.w.WriteHeader(status)
}

func (x *exchange) write(status int, mediaType string, body []byte) {
	header := x.w.Header()
	header["Content-Type"] = []string{mediaType}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	x.writeHeader(status)
	_, _ = transfer.Writer(x.w).Write(body) // a caller that left needs no answer
}

func writeJSON[T any](x *exchange, status int, mediaType string, value *T) error {
	// A problem may quote a request, and that need not be UTF-8.
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		x.write(status, mediaType, append(body, '\n'))
	}
	return err
}
