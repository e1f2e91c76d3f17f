// Package redisconn opens a Redis client from a URL:
//
//	redis://[USER][:PASSWORD@]HOST[:PORT][/DB]
//	redis+sentinel://[USER][:PASSWORD@]HOST[:PORT],…/MASTER[/DB][?sentinel_username=…&sentinel_password=…]
//	redis+cluster://[USER][:PASSWORD@]HOST[:PORT],…
//
// With rediss in place of redis, each uses TLS and takes the files ca, cert and key as parameters.
// The parameter password_file stands in for PASSWORD.
// Errors never quote the URL, since a mistyped password may be in any part of it.
package redisconn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Timeout is the deadline to give a command of ordinary size. Past it, Redis counts as unavailable.
const Timeout = time.Second

// TransferTimeout is the deadline to give a command that carries a piece of a file, while many others share a slow network.
const TransferTimeout = 15 * time.Second

// ErrURL begins every error about a URL that is wrong or unsafe, which waiting would not fix.
var ErrURL = errors.New("the Redis URL")

// Open returns a client without connecting. It fails only with [ErrURL].
func Open(url string) (redis.UniversalClient, error) {
	options, err := parse(url)
	if err != nil {
		return nil, fmt.Errorf("%w %w", ErrURL, err)
	}
	return newClient(*options), nil
}

func newClient(options redis.UniversalOptions) redis.UniversalClient {
	options.ContextTimeoutEnabled = true
	options.DialTimeout = Timeout
	options.ReadTimeout, options.WriteTimeout = TransferTimeout, TransferTimeout
	options.PoolSize = 128 // opened as needed; counters and heartbeats must not queue behind files in transit
	// Retry enough to replace a broken connection, and no more: a dead Redis should be a quick 503.
	options.DialerRetries = 1
	options.MinRetryBackoff, options.MaxRetryBackoff = time.Millisecond, 10*time.Millisecond
	options.Protocol = 2 // RESP3 looks for push messages before each command, at the price of a system call
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	if options.TLSConfig != nil {
		options.Dialer = tlsDialer(options.TLSConfig, options.Addrs)
	}
	if options.IsClusterMode {
		cluster := options.Cluster()
		cluster.ClusterStateReloadInterval = 2 * time.Second // a dead master cannot point to its successor
		return redis.NewClusterClient(cluster)
	}
	return redis.NewUniversalClient(&options)
}

// Connect is Open, and then checks that Redis answers, accepts the credentials, permits all that Vidimus does
// and, off loopback, needs credentials.
func Connect(ctx context.Context, url string) (redis.UniversalClient, error) {
	options, err := parse(url)
	if err != nil {
		return nil, fmt.Errorf("%w %w", ErrURL, err)
	}
	ctx, cancel := context.WithTimeout(ctx, 5*Timeout)
	defer cancel()
	client := newClient(*options)
	if err := check(ctx, client, options); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

func check(ctx context.Context, client redis.UniversalClient, options *redis.UniversalOptions) error {
	err := client.Ping(ctx).Err()
	if redis.IsAuthError(err) {
		return fmt.Errorf("%w has a missing or wrong password: %w", ErrURL, err)
	}
	if err == nil || redis.IsPermissionError(err) {
		if rules := missingRules(ctx, client, options); len(rules) > 0 {
			return fmt.Errorf("%w is for a user whose ACL lacks %s", ErrURL, strings.Join(rules, " "))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot reach Redis: %w", err)
	}
	if slices.ContainsFunc(options.Addrs, offLoopback) && admitsAnyone(ctx, *options) {
		return fmt.Errorf("%w points to a Redis that answers without credentials, so that anyone who can reach it "+
			"could obtain seals: set its requirepass or tls-auth-clients", ErrURL)
	}
	return nil
}

// admitsAnyone connects without our credentials. That they were accepted proves nothing: a Redis with no password
// accepts any.
func admitsAnyone(ctx context.Context, options redis.UniversalOptions) bool {
	options.Username, options.Password = "", ""
	if options.TLSConfig != nil {
		options.TLSConfig = options.TLSConfig.Clone()
		options.TLSConfig.Certificates = nil
	}
	client := newClient(options)
	defer client.Close()
	return client.Exists(ctx, "vidimus").Err() == nil
}

// go-redis has one logger for the process. By default it prints an unstructured line for each failed dial,
// though every such failure also reaches the caller.
func init() { redis.SetLogger(debugLog{}) }

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, strings.TrimSpace(fmt.Sprintf(format, args...)))
}
