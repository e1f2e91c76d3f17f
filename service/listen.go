package service

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"vidimus/api"
	"vidimus/issuer"
)

// Long enough for a call that has just begun to wait to get its answer.
const requestDrain = issuer.DefaultWait + 5*time.Second

// listen serves handler until Stop, and returns its URL.
func (s *Service) listen(address string, handler http.Handler, secure *tls.Config) (string, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", fmt.Errorf("cannot listen on %s (is something else using it?): %w", address, err)
	}
	url := "http://" + listener.Addr().String()
	if secure != nil {
		listener, url = tls.NewListener(listener, secure), "https://"+listener.Addr().String()
	}
	server := api.NewServer(handler, s.config.TrustedProxies, s.config.Log)
	s.background(func(context.Context) error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	s.onStop(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), requestDrain)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			s.config.Log.Warn("cut off the requests that were still under way")
		}
		return server.Close()
	})
	return url, nil
}

const certificateRefresh = time.Minute

// loadTLS returns nil without a certificate. The files are read again now and then, so renewing them needs no restart.
func loadTLS(certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	first, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("load the TLS certificate: %w", err)
	}
	var mu sync.Mutex
	current, loaded := &first, time.Now()
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(loaded) >= certificateRefresh {
			loaded = time.Now()
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err != nil {
				log.Warn("the TLS certificate was not reloaded, and stays as it was", "error", err)
			} else {
				current = &renewed
			}
		}
		return current, nil
	}}, nil
}
