package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"vidimus/signing"
)

// signingFlags is embedded by every command that seals.
type signingFlags struct {
	Data            string `default:"./data" placeholder:"DIR" help:"The data folder (./data). It holds the self-issued identity, which is used unless --key is given."`
	Key             string `group:"Signing" placeholder:"FILE" help:"The signing key: a PEM or PKCS#12 file, or a pkcs11: URI."`
	Cert            string `group:"Signing" placeholder:"FILE" help:"The key's certificate and its issuers, in any order, unless they come with the key."`
	KeyPasswordFile string `group:"Signing" placeholder:"FILE" help:"A file that holds the key's password or the token's PIN."`
	tsaFlag
	Level string `group:"Signing" placeholder:"LEVEL" help:"B-B, B-T, B-LT or B-LTA. By default B-B, or B-T when a TSA is given."`
}

type tsaFlag struct {
	TSA []string `group:"Signing" name:"tsa" placeholder:"URL" help:"An RFC 3161 timestamp server, with user:password@ if it wants them. Repeat it for servers to fall back on."`
}

// signingConfig returns the flags' meaning. mayCreate lets a first use make the self-issued identity.
func (f signingFlags) signingConfig(mayCreate bool) (signing.Config, error) {
	config := signing.Config{
		DataDir:         f.Data,
		MayCreate:       mayCreate,
		Key:             f.Key,
		Cert:            f.Cert,
		KeyPasswordFile: f.KeyPasswordFile,
		TSAs:            f.TSA,
		Level:           signing.Level(strings.ToUpper(f.Level)),
	}
	if err := config.Validate(); err != nil {
		return config, usageError{err}
	}
	return config, nil
}

// openSealer opens the sealer that the flags describe.
func (f signingFlags) openSealer(ctx context.Context, mayCreate bool) (*signing.Sealer, error) {
	config, err := f.signingConfig(mayCreate)
	if err != nil {
		return nil, err
	}
	return signing.Open(ctx, config)
}

// reloadOnHangup makes SIGHUP rotate the identity, until ctx ends. It returns at once.
func reloadOnHangup(ctx context.Context, sealer *signing.Sealer) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-hangups:
			}
			if err := sealer.Reload(ctx); err != nil {
				slog.Error("the signing identity was not reloaded, and stays as it was", "error", err)
				continue
			}
			status := sealer.Status()
			slog.Info("reloaded the signing identity", "certificate", status.Certificate, "not_after", status.NotAfter)
		}
	}()
}
