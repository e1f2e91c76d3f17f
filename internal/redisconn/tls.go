package redisconn

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"

	"github.com/redis/go-redis/v9"
)

func loadTLS(query url.Values) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if query.Has("ca") {
		roots, err := os.ReadFile(query.Get("ca"))
		if err != nil {
			return nil, fmt.Errorf("names a ca file that cannot be read: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(roots) {
			return nil, errors.New("names a ca file that holds no PEM certificate")
		}
	}
	if query.Has("cert") || query.Has("key") {
		pair, err := tls.LoadX509KeyPair(query.Get("cert"), cmp.Or(query.Get("key"), query.Get("cert")))
		if err != nil {
			return nil, fmt.Errorf("names a cert and key that cannot be used: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// tlsDialer accepts a certificate for the address that is dialled, or for one of the URL's. Clusters and sentinels
// announce their nodes by IP address, while a certificate usually names only the host.
func tlsDialer(base *tls.Config, urlAddrs []string) func(ctx context.Context, network, addr string) (net.Conn, error) {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		config := base.Clone()
		config.InsecureSkipVerify = true // crypto/tls can check only one name, so VerifyConnection checks instead
		config.VerifyConnection = func(state tls.ConnectionState) error {
			return verifyServer(state.PeerCertificates, base.RootCAs, slices.Concat(urlAddrs, []string{addr}))
		}
		return redis.NewDialer(&redis.Options{DialTimeout: Timeout, TLSConfig: config})(ctx, network, addr)
	}
}

func verifyServer(chain []*x509.Certificate, roots *x509.CertPool, addrs []string) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool(), DNSName: hostOf(addrs[0])}
	for _, cert := range chain[1:] {
		options.Intermediates.AddCert(cert)
	}
	for _, addr := range addrs {
		if chain[0].VerifyHostname(hostOf(addr)) == nil {
			options.DNSName = hostOf(addr)
		}
	}
	_, err := chain[0].Verify(options)
	return err
}
