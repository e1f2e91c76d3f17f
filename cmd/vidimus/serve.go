package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"vidimus/clientconfig"
	"vidimus/internal/redisconn"
	"vidimus/service"
	"vidimus/signing"
	"vidimus/store/bucket"
)

type serveCommand struct {
	Listen        string   `default:"127.0.0.1:8080" placeholder:"ADDRESS" help:"Where to listen (127.0.0.1:8080)."`
	PublicURL     string   `placeholder:"URL" help:"Where people reach the service. Each PDF then carries a link and a QR code to its page there."`
	TrustedProxy  []string `placeholder:"CIDR" help:"A proxy whose X-Forwarded-For is believed. May be repeated."`
	TLSCert       string   `and:"tls" placeholder:"FILE" help:"Serve HTTPS with this certificate chain (PEM)."`
	TLSKey        string   `and:"tls" placeholder:"FILE" help:"The TLS certificate's key (PEM)."`
	MetricsListen string   `placeholder:"ADDRESS" help:"Where to serve Prometheus metrics, if anywhere."`

	IdempotencyTTL time.Duration `default:"720h" placeholder:"DURATION" help:"How long an idempotency key is kept (720h, which is 30 days)."`
	CacheTTL       time.Duration `default:"1h" placeholder:"DURATION" help:"How long evidence may be given again for the same document (1h); 0 for never."`

	Redis    string `group:"Scaling" placeholder:"URL" help:"Count in Redis, and send jobs through it."`
	Database string `group:"Scaling" placeholder:"URL" help:"Keep the record in PostgreSQL (postgres://…), which several fronts can share."`
	Files    string `group:"Scaling" placeholder:"URL" help:"Keep the PDFs in a bucket (s3://…, azblob://… or file://…), from now on."`

	workerFlags
	logFlags
}

func (serveCommand) Help() string {
	return `A first start makes the data folder, a signing identity and a client, and prints how to get a first PDF.
SIGTERM finishes the calls under way. The signing identity is reloaded when its files change, or on SIGHUP.

Examples:

	vidimus serve
	vidimus serve --listen :443 --tls-cert chain.pem --tls-key tls.key --public-url https://evidence.example
	vidimus serve --workers 0 --redis redis://127.0.0.1:6379 --database postgres://vidimus@db.example/vidimus`
}

// Validate is called by the flag parser.
func (c serveCommand) Validate() error {
	if c.cores() == 0 && c.Redis != "" {
		return nil
	}
	return c.workerFlags.Validate()
}

func (c serveCommand) Run(ctx context.Context) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	config.Log = c.logger()
	hangups := catchHangups()
	var sealer *signing.Sealer
	if c.cores() > 0 {
		if err := c.checkIdentityNotLost(ctx, c.Database); err != nil {
			return err
		}
		// With Redis no identity is made, since each machine would get its own.
		if config.Runner, sealer, err = c.openRunner(ctx, c.Redis == ""); err != nil {
			return err
		}
	}
	front, err := service.Start(ctx, config)
	if errors.Is(err, redisconn.ErrURL) || errors.Is(err, bucket.ErrURL) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	if sealer != nil {
		go sealer.KeepCurrent(ctx, hangups, front.AcceptOwnRoot)
	}
	config.Log.Info("listening", "url", front.URL, "version", version())
	if err = welcome(ctx, front, config.PublicURL); err == nil {
		select {
		case <-ctx.Done():
		case err = <-front.Failed():
		}
	}
	config.Log.Info("stopping")
	return errors.Join(err, front.Stop())
}

func (c serveCommand) config() (config service.Config, err error) {
	if c.IdempotencyTTL <= 0 || c.CacheTTL < 0 {
		return config, usageError{errors.New("--idempotency-ttl must be more than 0, and --cache-ttl at least 0")}
	}
	config = service.Config{
		Listen: c.Listen, MetricsListen: c.MetricsListen, TLSCert: c.TLSCert, TLSKey: c.TLSKey,
		DataDir: c.Data, Database: c.Database, Files: c.Files, Redis: c.Redis,
		KeyLife: c.IdempotencyTTL, CacheLife: c.CacheTTL,
	}
	if c.PublicURL != "" {
		public, err := clientconfig.ParseWebURL(c.PublicURL)
		if err != nil {
			return config, usageError{fmt.Errorf("--public-url: %w", err)}
		}
		if public.User != nil || strings.ContainsAny(c.PublicURL, "?#") {
			return config, usageError{errors.New("--public-url is printed in every PDF, and takes no password, query or fragment")}
		}
		config.PublicURL = strings.TrimRight(public.String(), "/")
	}
	for _, text := range c.TrustedProxy {
		network, err := parseNetwork(strings.TrimSpace(text))
		if err != nil {
			return config, usageError{fmt.Errorf("--trusted-proxy %q is not an address or a network such as 10.0.0.0/8", text)}
		}
		config.TrustedProxies = append(config.TrustedProxies, network)
	}
	return config, nil
}

func parseNetwork(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Unmap().Prefix(address.Unmap().BitLen())
	}
	return netip.ParsePrefix(text)
}
