package worker

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"vidimus/internal/redisconn"
)

// retryPause is the wait before another try at a Redis that failed.
const retryPause = 100 * time.Millisecond

// subscription follows some channels through every outage. Its callbacks run on one goroutine.
type subscription struct {
	channels  []string
	connected func()
	received  func(channel, payload string)
	lost      func(error) // called after each failed attempt to connect, too
}

// follow returns when ctx ends.
func (s subscription) follow(ctx context.Context, client redis.UniversalClient) {
	for {
		err := s.receive(ctx, client)
		if ctx.Err() != nil {
			return
		}
		s.lost(err)
		pause(ctx, retryPause)
	}
}

// receive returns as soon as the connection breaks or stops answering; go-redis would reconnect in silence.
func (s subscription) receive(ctx context.Context, client redis.UniversalClient) error {
	pubsub := client.Subscribe(ctx)
	defer pubsub.Close()
	defer context.AfterFunc(ctx, func() { pubsub.Close() })()

	opening, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	if err := pubsub.Subscribe(opening, s.channels...); err != nil {
		return err
	}
	for wait := redisconn.Timeout; ; {
		event, err := pubsub.ReceiveTimeout(ctx, wait)
		if errors.Is(err, os.ErrDeadlineExceeded) && wait == heartbeatInterval {
			wait, err = redisconn.Timeout, pubsub.Ping(ctx)
		} else {
			wait = heartbeatInterval
		}
		if err != nil {
			return err
		}
		switch event := event.(type) {
		case *redis.Subscription:
			if event.Count == len(s.channels) {
				s.connected()
			}
		case *redis.Message:
			s.received(event.Channel, event.Payload)
		}
	}
}

// subscribers counts those of a channel. Each node of a cluster knows only its own.
func subscribers(ctx context.Context, client redis.UniversalClient, channel string) (int64, error) {
	cluster, ok := client.(*redis.ClusterClient)
	if !ok {
		counts, err := client.PubSubNumSub(ctx, channel).Result()
		return counts[channel], err
	}
	var total atomic.Int64
	err := cluster.ForEachShard(ctx, func(ctx context.Context, node *redis.Client) error {
		n, err := subscribers(ctx, node, channel)
		total.Add(n)
		return err
	})
	return total.Load(), err
}

func publish(ctx context.Context, client redis.UniversalClient, channel string, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	return client.Publish(ctx, channel, message).Err()
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// nudge wakes whoever waits on a channel with a buffer of one, now or next time, and never blocks.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
