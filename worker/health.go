package worker

import (
	"errors"
	"fmt"
	"net/http"
)

// Health serves /healthz, and /readyz, which fails with the reason while the worker gets no jobs.
// sealErr says why it cannot seal, if it cannot.
func (s *Server) Health(sealErr func() error) http.Handler {
	ok := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", ok)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := s.ready(sealErr()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		ok(w, r)
	})
	return mux
}

// ready waits for a front's word, so that a rollout under the wrong root stops before it has replaced a good worker.
func (s *Server) ready(sealErr error) error {
	switch outage, front := s.outage.Load(), s.front.Load(); {
	case s.draining.Load():
		return errors.New("draining")
	case outage != nil:
		return fmt.Errorf("Redis is unavailable: %w", *outage) //nolint:staticcheck // a name
	case sealErr != nil:
		return fmt.Errorf("cannot seal: %w", sealErr)
	case front == nil:
		return errNoFront
	case front.Excluded[s.id] != "":
		return errors.New(front.Excluded[s.id])
	default:
		return front.Roots.CheckFleet(s.runner.Fleet())
	}
}
