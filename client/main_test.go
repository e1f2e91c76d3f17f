package client_test

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"os"
	"testing"

	"vidimus/client"
	"vidimus/pdf"
	"vidimus/service"
	"vidimus/service/servicetest"
	"vidimus/signing"
	"vidimus/worker"
)

var exampleClient *client.Client

func TestMain(m *testing.M) {
	if err := withExampleService(func() { m.Run() }); err != nil {
		log.Fatal(err)
	}
}

// withExampleService gives the examples a real service. They have no testing.TB, which package servicetest needs.
func withExampleService(run func()) error {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "vidimus-examples")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	sealer, sealerErr := signing.Open(ctx, signing.Config{DataDir: folder, MayCreate: true})
	renderer, rendererErr := pdf.NewRenderer()
	if err := errors.Join(sealerErr, rendererErr); err != nil {
		return err
	}
	front, err := service.Start(ctx, service.Config{
		Listen: "127.0.0.1:0", DataDir: folder, Runner: worker.NewLocal(renderer, sealer, 1), Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	account, secret, err := front.Store.AddClient(ctx, "example", servicetest.Unlimited())
	if err == nil {
		exampleClient, err = client.New(client.Config{URL: front.URL, ClientID: account.ID, ClientSecret: secret})
	}
	err = errors.Join(err, os.Setenv("VIDIMUS_URL", front.URL), os.Setenv("CLIENT_ID", account.ID), os.Setenv("CLIENT_SECRET", secret))
	if err == nil {
		run()
	}
	return errors.Join(err, front.Stop())
}
