package signing

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"log/slog"
	"os"
	"time"

	"vidimus/internal/backoff"
	"vidimus/signing/identity"
	"vidimus/signing/internal/chain"
)

const (
	filePoll = time.Second
	rootPoll = 250 * time.Millisecond
)

var reloadRetries = backoff.Policy{First: 10 * time.Second, Max: time.Minute}

// filesDigest stands for the content of an identity's files. Content, unlike times and events, tells of every way to
// replace a file, such as the swapped link of a mounted secret.
type filesDigest [sha256.Size]byte

func (c Config) digestFiles() filesDigest {
	paths := c.source().Files()
	if c.Key == "" {
		paths = append(paths, identity.Folder(c.DataDir).Files()...)
	}
	var digests []byte
	for _, path := range paths {
		var content []byte
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a pipe can be read only once
			content, _ = os.ReadFile(path) // the reload will tell why it is unreadable
		}
		digests = append(digests, new(sha256.Sum256(content))[:]...)
	}
	return sha256.Sum256(digests)
}

// KeepCurrent reloads the identity when its files have changed or a signal arrives, until ctx ends. One under a new
// root waits until checkRoot passes for that root, in DER.
func (s *Sealer) KeepCurrent(ctx context.Context, signals <-chan os.Signal, checkRoot func(context.Context, []byte) error) {
	var failures int
	var retry <-chan time.Time
	var lastErr error
	for {
		reason := s.awaitReload(ctx, signals, retry)
		if ctx.Err() != nil {
			return
		}
		err := s.reload(ctx, func(root *x509.Certificate) error {
			// The issuers may be about to follow, and a front would accept the last certificate as a root for good.
			if reason != signalled && !chain.IsRoot(root) && chain.IsRoot(s.signer.Load().top()) {
				return errors.New("its chain ends without a root: add the issuers, or send SIGHUP to take it as it is")
			}
			return s.awaitAcceptance(ctx, signals, func() error { return checkRoot(ctx, root.Raw) })
		})
		if retry = nil; err == nil {
			status := s.Status()
			slog.Info("reloaded the signing identity", "certificate", status.Certificate, "not_after", status.NotAfter)
			continue
		}
		if reason != retrying {
			failures = 0
		}
		if reason != retrying || err.Error() != lastErr.Error() {
			slog.Error("the signing identity was not reloaded, and stays as it was", "error", err)
		}
		// An outage ends, and a certificate becomes valid, with no change to a file. A token may count any failed login.
		if failures, lastErr = failures+1, err; !errors.Is(err, identity.ErrLogin) {
			retry = time.After(reloadRetries.Delay(failures))
		}
	}
}

type reloadReason int

const (
	signalled reloadReason = iota
	filesChanged
	retrying
)

// awaitReload waits for changed files to stay the same from one look to the next, since half a PIN would cost a try.
func (s *Sealer) awaitReload(ctx context.Context, signals <-chan os.Signal, retry <-chan time.Time) reloadReason {
	for previous, due := *s.filesRead.Load(), false; ; {
		select {
		case <-ctx.Done():
			return signalled
		case <-signals:
			return signalled
		case <-retry:
			due = true
		case <-time.After(filePoll):
			now := s.config.digestFiles()
			if changed := now != *s.filesRead.Load(); changed && now == previous {
				return filesChanged
			} else if !changed && due {
				return retrying
			}
			previous = now
		}
	}
}

// awaitAcceptance waits until check passes, or there is reason to read the identity again.
func (s *Sealer) awaitAcceptance(ctx context.Context, signals <-chan os.Signal, check func() error) error {
	err := check()
	if err != nil {
		slog.Warn("the old signing identity stays until the new one's root is accepted", "reason", err)
	}
	for err != nil && backoff.Sleep(ctx, rootPoll) == nil && len(signals) == 0 && s.config.digestFiles() == *s.filesRead.Load() {
		err = check()
	}
	return err
}
