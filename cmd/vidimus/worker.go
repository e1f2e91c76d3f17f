package main

import (
	"context"
	"errors"
	"runtime"

	"vidimus/internal/redisconn"
	"vidimus/pdf"
	"vidimus/worker"
)

type workerCommand struct {
	Redis   string   `required:"" placeholder:"URL" help:"The Redis that the fronts use: redis://, redis+sentinel:// or redis+cluster://, with rediss for TLS."`
	Workers *int     `placeholder:"N" help:"How many documents this process draws at once (the cores)."`
	FontDir []string `placeholder:"DIR" help:"A folder of further fonts. May be repeated."`

	signingFlags
	logFlags
}

func (workerCommand) Help() string {
	return `A worker needs Redis and a signing identity, and keeps nothing. It never makes an identity: run 'vidimus keygen' once, and copy ca.pem, cert.pem and key.pem to each worker's data folder.
SIGTERM finishes the documents that it holds; SIGHUP reloads the identity.

Examples:

	vidimus worker --redis redis://127.0.0.1:6379 --data ./data
	VIDIMUS_REDIS=rediss://:PASSWORD@redis.example vidimus worker --key seal.p12 --key-password-file seal.password`
}

func (c workerCommand) Run(ctx context.Context) error {
	cores := runtime.GOMAXPROCS(0)
	if c.Workers != nil {
		cores = *c.Workers
	}
	if cores < 1 {
		return usageError{errors.New("--workers (or VIDIMUS_WORKERS) takes 1 or more")}
	}
	log := c.logger()
	client, err := redisconn.Connect(ctx, c.Redis)
	if errors.Is(err, redisconn.ErrURL) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	defer client.Close()

	// The sealer outlasts the signal, since it finishes the documents that are held.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	sealer, err := c.openSealer(life, false)
	if err != nil {
		return err
	}
	renderer, err := pdf.NewRenderer(c.FontDir...)
	if err != nil {
		return err
	}
	reloadOnHangup(life, sealer)
	status := sealer.Status()
	log.Info("worker starting", "cores", cores, "seal", status.Level, "certificate", status.Certificate)
	return worker.Serve(ctx, client, worker.NewLocal(renderer, sealer, cores), log)
}
