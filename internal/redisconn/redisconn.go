// Package redisconn opens a Redis client from a URL:
//
//	redis://[USER][:PASSWORD@]HOST[:PORT][/DB]
//	redis+sentinel://[USER][:PASSWORD@]HOST[:PORT],…/MASTER[/DB][?sentinel_username=…&sentinel_password=…]
//	redis+cluster://[USER][:PASSWORD@]HOST[:PORT],…
//
// With rediss in place of redis, each uses TLS and takes the files ca, cert and key as parameters.
// Errors never quote the URL, since a mistyped password may be in any part of it.
package redisconn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Timeout is the deadline to give a command of ordinary size. Past it, Redis counts as away.
const Timeout = time.Second

// TransferTimeout is the deadline to give a command that carries a file. The largest PDF can cross a slow network in it.
const TransferTimeout = 15 * time.Second

// ErrURL begins every error about a URL that is wrong or unsafe.
var ErrURL = errors.New("the Redis URL")

// Open returns a client without connecting. It fails only with [ErrURL].
func Open(url string) (redis.UniversalClient, error) {
	options, err := parse(url)
	if err != nil {
		return nil, fmt.Errorf("%w %w", ErrURL, err)
	}
	options.ContextTimeoutEnabled = true
	options.DialTimeout = Timeout
	options.ReadTimeout, options.WriteTimeout = TransferTimeout, TransferTimeout
	// Retry enough to replace a broken connection, and no more: a dead Redis should be a quick 503.
	options.DialerRetries = 1
	options.MinRetryBackoff, options.MaxRetryBackoff = time.Millisecond, 10*time.Millisecond
	options.Protocol = 2 // RESP3 looks for push messages before each command, at the price of a system call
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	if options.IsClusterMode {
		cluster := options.Cluster()
		cluster.ClusterStateReloadInterval = 2 * time.Second // a dead master cannot point to its successor
		return redis.NewClusterClient(cluster), nil
	}
	return redis.NewUniversalClient(options), nil
}

// Connect is Open, and then checks that Redis answers and accepts the credentials.
func Connect(ctx context.Context, url string) (redis.UniversalClient, error) {
	client, err := Open(url)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*Timeout)
	defer cancel()
	if err := client.Ping(ctx).Err(); err != nil {
		client.Close()
		if redis.IsAuthError(err) {
			return nil, fmt.Errorf("the Redis URL has a missing or wrong password: %w", err)
		}
		return nil, fmt.Errorf("cannot reach Redis: %w", err)
	}
	return client, nil
}

// go-redis has one logger for the process. By default it prints an unstructured line for each failed dial,
// though every such failure also reaches the caller.
func init() { redis.SetLogger(debugLog{}) }

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, strings.TrimSpace(fmt.Sprintf(format, args...)))
}
