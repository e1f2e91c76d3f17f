package worker

import (
	"context"
	"encoding/json/v2"
	"time"
)

// listen answers roll calls, and keeps the subscription by which fronts know that this process exists.
func (s *server) listen(ctx context.Context) {
	reported := false
	subscription{
		channels: []string{s.channels.worker(s.id), s.channels.rollCall()},
		connected: func() {
			reported = false
			s.log.Info("worker connected")
			nudge(s.beat)
		},
		received: func(string, string) { nudge(s.beat) },
		lost: func(err error) {
			if !reported {
				s.log.Warn("Redis is away", "error", err)
			}
			reported = true
		},
	}.follow(ctx, s.client)
}

// announce goes on while the worker drains, since the fronts must hear that its jobs are still held.
// The last heartbeat says that it has gone.
func (s *server) announce(alive, serving context.Context) {
	defer s.publishHeartbeat(true)
	for {
		select {
		case <-alive.Done():
			return
		case <-s.beat:
		case <-time.After(heartbeatInterval):
		}
		s.publishHeartbeat(serving.Err() != nil)
	}
}

func (s *server) publishHeartbeat(draining bool) {
	beat := heartbeat{Worker: s.id, Fleet: s.runner.Fleet(), Holding: s.held()}
	if draining {
		beat.Fleet.Capacity, beat.Fleet.Seals = 0, nil
	}
	message, err := json.Marshal(beat)
	if err != nil {
		s.log.Error("cannot encode a heartbeat", "error", err)
		return
	}
	_ = publish(context.Background(), s.client, s.channels.heartbeats(), message) // listen reports an outage
}
