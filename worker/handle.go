package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"vidimus/internal/redisconn"
)

// handle is the worker's side of an attempt. It never asks asynq for a retry: the front notices an attempt that
// nobody holds, and its caller decides.
func (s *server) handle(ctx context.Context, _ *asynq.Task) error {
	attempt, _ := asynq.GetTaskID(ctx)
	defer s.hold(attempt)()
	// Without a slot, the front has given up on the attempt.
	if err := s.work(ctx, attempt); err != nil && !errors.Is(err, redis.Nil) {
		s.log.Warn("job dropped", "attempt", attempt, "error", err)
	}
	return nil
}

func (s *server) work(ctx context.Context, attempt string) error {
	message, err := s.replace(ctx, attempt, append([]byte{stageClaimed}, s.id...), true)
	if err != nil {
		return fmt.Errorf("claiming the order: %w", err)
	}
	digest := sha256.Sum256(message)
	o, err := decodeOrder(message)
	if err != nil {
		return err
	}

	result, failure := s.runner.Run(ctx, o.Job)
	if failure != nil {
		s.log.Warn("job failed", "request_id", o.Job.RequestID, "evidence", o.Job.ID, "error", failure)
	} else {
		s.log.Info("job sealed", "request_id", o.Job.RequestID, "evidence", o.Job.ID,
			"pages", result.Pages, "size", len(result.PDF), "render", result.RenderTime, "sign", result.SignTime)
	}

	if message, err = encodeAnswer(digest, result, failure); err != nil {
		return err
	}
	if _, err := s.replace(ctx, attempt, message, false); err != nil {
		return fmt.Errorf("delivering the answer: %w", err)
	}
	_ = publish(ctx, s.client, o.ReplyTo, []byte(attempt)) // failing that, the front's next check finds the answer
	return nil
}

// replace writes a slot that exists, keeping its expiry, and with get returns what it held.
func (s *server) replace(ctx context.Context, attempt string, message []byte, get bool) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.TransferTimeout)
	defer cancel()
	return s.client.SetArgs(ctx, slotKey(attempt), message, redis.SetArgs{Mode: "XX", KeepTTL: true, Get: get}).Bytes()
}
