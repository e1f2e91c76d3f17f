package worker

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"sync"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
)

// Remote sends jobs through Redis to the workers that run [Serve]. Any number of fronts can share those workers.
type Remote struct {
	client   redis.UniversalClient
	queue    *asynq.Client
	channels channels
	id       string
	roster   roster

	stop      context.CancelFunc
	listening sync.WaitGroup

	mu       sync.Mutex
	attempts map[string]*attempt
}

// NewRemote starts listening for workers. Redis need not be up yet: until one is heard, the capacity is 0.
func NewRemote(client redis.UniversalClient) *Remote {
	ctx, stop := context.WithCancel(context.Background())
	r := &Remote{
		client:   client,
		queue:    asynq.NewClientFromRedisClient(client),
		channels: channelsOf(client),
		id:       rand.Text(),
		roster:   roster{members: map[string]member{}},
		stop:     stop,
		attempts: map[string]*attempt{},
	}
	r.listening.Go(func() {
		subscription{
			channels: []string{r.channels.front(r.id), r.channels.heartbeats()},
			// If the roll call fails, the regular heartbeats follow soon.
			connected: func() { _ = publish(ctx, client, r.channels.rollCall(), nil) },
			received:  r.receive,
			lost:      func(error) { r.roster.cutOff() },
		}.follow(ctx, client)
	})
	return r
}

// Close stops listening. It leaves the Redis client open.
func (r *Remote) Close() {
	r.stop()
	r.listening.Wait()
	r.roster.cutOff()
}

// Fleet implements [Runner].
func (r *Remote) Fleet() Fleet { return r.roster.current() }

// Run implements [Runner]. A job that was lost, with its worker or with Redis's data, fails within three seconds.
// When Run returns, Redis holds neither the document nor the PDF; if Redis is away just then, they expire within
// fifteen seconds.
func (r *Remote) Run(ctx context.Context, job Job) (Result, error) {
	a := &attempt{remote: r, id: rand.Text(), answered: make(chan struct{}, 1), held: make(chan struct{}, 1)}
	r.mu.Lock()
	r.attempts[a.id] = a
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		delete(r.attempts, a.id)
		r.mu.Unlock()
	}()
	return a.run(ctx, job)
}

func (r *Remote) receive(channel, payload string) {
	if channel != r.channels.heartbeats() {
		if a := r.attempt(payload); a != nil {
			nudge(a.answered)
		}
		return
	}
	var beat heartbeat
	if json.Unmarshal([]byte(payload), &beat) != nil {
		return
	}
	r.roster.hear(beat.Worker, beat.Fleet)
	for _, id := range beat.Holding {
		if a := r.attempt(id); a != nil {
			nudge(a.held)
		}
	}
}

func (r *Remote) attempt(id string) *attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.attempts[id]
}
