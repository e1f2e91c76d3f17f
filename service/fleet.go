package service

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"vidimus/internal/redisconn"
	"vidimus/quota"
	"vidimus/worker"
)

// fleet is what Redis changes: where jobs run, and where calls are counted.
type fleet struct {
	runner            worker.Runner
	counters, lenient quota.Counters
}

func (s *Service) joinFleet(ctx context.Context) (fleet, error) {
	if s.config.Redis == "" {
		if s.config.Runner == nil {
			return fleet{}, errors.New("a front with no workers of its own needs Redis to reach others")
		}
		memory := quota.NewMemory(s.config.Now)
		return fleet{s.config.Runner, memory, memory}, nil
	}

	client, err := s.connectRedis(ctx)
	if err != nil {
		return fleet{}, err
	}
	remote := worker.NewRemote(client)
	s.onStop(func() error { remote.Close(); return nil })
	if s.config.Runner != nil {
		own, err := redisconn.Open(s.config.Redis)
		if err != nil {
			return fleet{}, err
		}
		s.background(func(ctx context.Context) error { return worker.Serve(ctx, own, s.config.Runner, s.config.Log) })
	}
	awaitWorkers(remote)
	shared := quota.NewShared(quota.NewRedis(client), s.givenClock)
	return fleet{remote, shared, shared.WithFallback()}, nil
}

// connectRedis refuses a wrong URL or password, but not a Redis that is unavailable: reads and replays can go on without it.
func (s *Service) connectRedis(ctx context.Context) (redis.UniversalClient, error) {
	client, err := redisconn.Connect(ctx, s.config.Redis)
	if err != nil && !errors.Is(err, redisconn.ErrURL) {
		unreachable := err
		if client, err = redisconn.Open(s.config.Redis); err == nil {
			s.config.Log.Warn("evidence calls are refused until Redis answers", "error", unreachable)
		}
	}
	if err == nil {
		s.onStop(client.Close)
	}
	return client, err
}

// awaitWorkers gives the workers a moment to answer the roll call, so that a new front does not begin by refusing calls.
func awaitWorkers(remote *worker.Remote) {
	for deadline := time.Now().Add(250 * time.Millisecond); remote.Fleet().Capacity == 0 && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
}
