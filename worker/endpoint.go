package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"vidimus/internal/backoff"
	"vidimus/internal/redisconn"
)

const (
	heartbeatInterval = 500 * time.Millisecond
	// heartbeatTimeout is how long a worker, or a job, may go unheard of before it counts as lost.
	heartbeatTimeout = 5 * heartbeatInterval
	reconnectDelay   = 100 * time.Millisecond
)

// The channels. What is published is never stored, so a wipe of Redis loses none of it.
const (
	workersChannel = "workers" // the workers' heartbeats
	frontsChannel  = "fronts"  // the fronts' heartbeats
	inboxChannel   = "inbox:"  // then an endpoint's id: news of its mailboxes
)

// endpoint is a front's or a worker's presence on Redis.
type endpoint struct {
	client    redis.UniversalClient
	log       *slog.Logger
	id        string
	prefix    string        // of every channel, since channels span all databases
	beatNow   chan struct{} // asks for a heartbeat ahead of its time
	mailboxes sync.Map      // by their ids
}

func newEndpoint(client redis.UniversalClient, log *slog.Logger) *endpoint {
	database := 0
	if single, ok := client.(*redis.Client); ok {
		database = single.Options().DB
	}
	return &endpoint{
		client: client, log: log, id: rand.Text()[:12], prefix: "vidimus:" + strconv.Itoa(database) + ":",
		beatNow: make(chan struct{}, 1),
	}
}

// subscriber's methods are called on one goroutine.
type subscriber interface {
	connected(ctx context.Context)
	received(channel string, payload []byte)
	disconnected(err error)
}

// subscribe follows the inbox and those channels through every outage, until ctx ends.
func (e *endpoint) subscribe(ctx context.Context, to subscriber, channels ...string) {
	names := []string{e.prefix + inboxChannel + e.id}
	for _, channel := range channels {
		names = append(names, e.prefix+channel)
	}
	for {
		err := e.receive(ctx, to, names)
		if ctx.Err() != nil {
			return
		}
		to.disconnected(err)
		_ = backoff.Sleep(ctx, reconnectDelay)
	}
}

// receive returns as soon as the connection breaks or stops answering; go-redis would reconnect in silence.
func (e *endpoint) receive(ctx context.Context, to subscriber, names []string) error {
	pubsub := e.client.Subscribe(ctx)
	defer pubsub.Close()
	defer context.AfterFunc(ctx, func() { pubsub.Close() })()

	opening, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	if err := pubsub.Subscribe(opening, names...); err != nil {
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
			if event.Count == len(names) {
				to.connected(ctx)
			}
		case *redis.Message:
			if event.Channel == names[0] {
				e.deliver(event.Payload)
			} else {
				to.received(event.Channel[len(e.prefix):], []byte(event.Payload))
			}
		}
	}
}

// publish reports no error: heartbeats are repeated, mailboxes are polled, and the subscription notices an outage.
func (e *endpoint) publish(ctx context.Context, channel string, message []byte) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	e.client.Publish(ctx, e.prefix+channel, message)
}

// sendHeartbeats returns when ctx ends.
func (e *endpoint) sendHeartbeats(ctx context.Context, send func(context.Context)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-e.beatNow:
		case <-time.After(heartbeatInterval):
		}
		send(ctx)
	}
}

// subscribers counts those of a channel. Each node of a cluster knows only its own.
func (e *endpoint) subscribers(ctx context.Context, channel string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	var total atomic.Int64
	count := func(ctx context.Context, node *redis.Client) error {
		counts, err := node.PubSubNumSub(ctx, e.prefix+channel).Result()
		total.Add(counts[e.prefix+channel])
		return err
	}
	var err error
	if cluster, ok := e.client.(*redis.ClusterClient); ok {
		err = cluster.ForEachShard(ctx, count)
	} else {
		err = count(ctx, e.client.(*redis.Client))
	}
	return int(total.Load()), err
}

// hasExited tells a dead process from one that is paused or starved: only the dead one's connections have been closed.
func (e *endpoint) hasExited(ctx context.Context, id string) bool {
	n, err := e.subscribers(ctx, inboxChannel+id)
	return err == nil && n == 0
}

// notify wakes whoever waits on a channel with a buffer of one, now or next time, and never blocks.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
