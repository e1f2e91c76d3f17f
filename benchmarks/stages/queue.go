package stages

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/rig"
	"vidimus/internal/redisconn"
	"vidimus/worker"
)

// readyRunner has its result at hand, so that only the way there and back is measured.
type readyRunner struct{ result worker.Result }

func (r readyRunner) Run(context.Context, worker.Job) (worker.Result, error) { return r.result, nil }
func (r readyRunner) Fleet() worker.Fleet                                    { return worker.Fleet{Capacity: 2} }

// measureQueue takes a job's trip through a real Redis, with both the front's and the worker's end in this process.
func measureQueue(ctx context.Context, r *rig.Rig, source []byte, result worker.Result) (measure.Cost, error) {
	redis, url, err := r.StartRedis(ctx)
	if err != nil {
		return measure.Cost{}, err
	}
	defer redis.Kill()
	client, err := redisconn.Connect(ctx, url)
	if err != nil {
		return measure.Cost{}, err
	}
	defer client.Close()
	serving, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() {
		stopped <- worker.NewServer(client, readyRunner{result}, slog.New(slog.DiscardHandler)).Serve(serving)
	}()
	remote := worker.NewRemote(client, worker.Installation{}, slog.New(slog.DiscardHandler))
	remote.SetRoots(worker.Roots{Accepted: [][]byte{result.Root}})
	defer remote.Close()
	for tries := 0; remote.Fleet().Capacity == 0 && tries < 1000; tries++ {
		time.Sleep(10 * time.Millisecond)
	}

	costs, err := measure.Stages(r.Period/2, func(lap measure.Lap) error {
		defer lap("queue")
		_, err := remote.Run(ctx, worker.Job{Client: "shop", Source: source})
		return err
	})
	stop()
	return costs["queue"], errors.Join(err, <-stopped)
}
