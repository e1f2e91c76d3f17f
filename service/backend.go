package service

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"vidimus/internal/backoff"
	"vidimus/internal/redisconn"
	"vidimus/issuer"
	"vidimus/quota"
	"vidimus/worker"
)

// backend is what Redis changes: where jobs run, and where calls are counted.
type backend struct {
	runner   worker.Runner
	remote   *worker.Remote // the same runner, if there is a Redis
	counters quota.Counters
}

func (s *Service) openBackend(ctx context.Context) (backend, error) {
	if s.config.Redis == "" {
		if s.config.Runner == nil {
			return backend{}, errors.New("a front with no workers of its own needs Redis to reach others")
		}
		return backend{runner: s.config.Runner, counters: quota.NewMemory(s.config.Now)}, nil
	}

	installation, err := s.installation(ctx)
	if err != nil {
		return backend{}, err
	}
	client, reached, err := s.connectRedis(ctx)
	if err != nil {
		return backend{}, err
	}
	remote := worker.NewRemote(client, installation, s.config.Log)
	s.onStop(func() error { remote.Close(); return nil })
	if reached {
		select {
		case <-remote.Joined():
		case <-time.After(5 * redisconn.Timeout):
		}
	}
	if err := remote.Conflict(); err != nil {
		return backend{}, err
	}
	s.background(func(ctx context.Context) error { // either front may have been cut off when the other came
		for remote.Conflict() == nil && backoff.Sleep(ctx, 100*time.Millisecond) == nil {
		}
		return remote.Conflict()
	})
	if s.config.Runner != nil {
		own, err := redisconn.Open(s.config.Redis)
		if err != nil {
			return backend{}, err
		}
		s.background(worker.NewServer(own, s.config.Runner, s.config.Log).Serve)
	}
	return backend{remote, remote, quota.NewShared(quota.NewRedis(client), s.givenClock)}, nil
}

func (s *Service) installation(ctx context.Context) (installation worker.Installation, err error) {
	if s.config.Database == "" { // a data folder has one front, so any other is a stranger, even on a copy of that folder
		return worker.Installation{ID: rand.Text()}, nil
	}
	installation.Settings = fmt.Sprintf("--public-url '%s' --idempotency-ttl %s --cache-ttl %s",
		s.config.PublicURL, s.config.KeyLife, s.config.CacheLife)
	installation.ID, err = s.Store.InstallationID(ctx)
	return installation, err
}

// connectRedis refuses a wrong URL, password or ACL, but not a Redis that is unavailable: reads and replays can go on without it.
func (s *Service) connectRedis(ctx context.Context) (client redis.UniversalClient, reached bool, err error) {
	client, err = redisconn.Connect(ctx, s.config.Redis)
	if reached = err == nil; !reached && !errors.Is(err, redisconn.ErrURL) {
		s.config.Log.Warn("evidence calls are refused until Redis answers", "error", err)
		client, err = redisconn.Open(s.config.Redis)
		s.background(s.checkRedisLater)
	}
	if err == nil {
		s.onStop(client.Close)
	}
	return client, reached, err
}

// checkRedisLater makes the checks of the start as soon as Redis answers.
func (s *Service) checkRedisLater(ctx context.Context) error {
	for backoff.Sleep(ctx, redisconn.Timeout) == nil {
		if client, err := redisconn.Connect(ctx, s.config.Redis); err == nil {
			return client.Close()
		} else if errors.Is(err, redisconn.ErrURL) {
			return err
		}
	}
	return nil
}

// checkSameRedis fails if the database has another living front that is not heard on this Redis. Each look at the
// database takes a second or more, so three leave such a front the time to reconnect after an outage.
func checkSameRedis(ctx context.Context, remote *worker.Remote, calls *issuer.Issuer) error {
	select {
	case <-remote.Joined():
	case <-ctx.Done():
	}
	for looks := 0; remote.OnlyFront(); looks++ {
		if looks == 3 {
			return errCountsApart
		}
		if alone, err := calls.Alone(ctx); alone || err != nil {
			return nil //nolint:nilerr // an outage of the database is no reason to stop
		}
	}
	return nil
}

// awaitWorkers gives the front's own workers a moment to connect, so that it does not begin by refusing calls.
func awaitWorkers(ctx context.Context, runner worker.Runner) {
	ctx, cancel := context.WithTimeout(ctx, 250*time.Millisecond)
	defer cancel()
	for runner.Fleet().Capacity == 0 && backoff.Sleep(ctx, 2*time.Millisecond) == nil {
	}
}
