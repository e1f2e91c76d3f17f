package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"vidimus/api"
	"vidimus/internal/redisconn"
	"vidimus/worker"
)

type workerCommand struct {
	Redis        string `required:"" placeholder:"URL" help:"The Redis that the fronts use: redis://, redis+sentinel:// or redis+cluster://, with rediss for TLS."`
	HealthListen string `placeholder:"ADDRESS" help:"Where to serve /healthz and /readyz, if anywhere."`
	workerFlags
	logFlags
}

func (workerCommand) Help() string {
	return `A worker needs Redis and a signing identity, and keeps nothing. It never makes an identity: run 'vidimus keygen' once, and copy ca.pem, cert.pem and key.pem to each worker's data folder.
SIGTERM finishes the documents that it holds. The identity is reloaded when its files change or on SIGHUP, once the installation accepts its root.

Examples:

	vidimus worker --redis redis://127.0.0.1:6379 --data ./data
	VIDIMUS_REDIS=rediss://:PASSWORD@redis.example vidimus worker --key seal.p12 --key-password-file seal.password`
}

func (c workerCommand) Run(ctx context.Context) error {
	log := c.logger()
	client, err := redisconn.Connect(ctx, c.Redis)
	if errors.Is(err, redisconn.ErrURL) {
		return usageError{err}
	} else if err != nil {
		return err
	}

	hangups := catchHangups()
	runner, sealer, err := c.openRunner(ctx, false)
	if err != nil {
		return err
	}
	server := worker.NewServer(client, runner, log)
	go sealer.KeepCurrent(ctx, hangups, server.CheckRoot)
	if c.HealthListen != "" {
		listener, err := net.Listen("tcp", c.HealthListen)
		if err != nil {
			return fmt.Errorf("--health-listen: %w", err)
		}
		health := api.NewServer(server.Health(func() error { return sealer.Status().Err }), nil, log)
		defer health.Close()
		go health.Serve(listener) //nolint:errcheck // it ends when it is closed, and a probe notices any other end
	}
	status := sealer.Status()
	log.Info("worker starting", "cores", c.cores(), "seal", status.Level, "certificate", status.Certificate)
	return server.Serve(ctx)
}
