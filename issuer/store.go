package issuer

import (
	"context"
	"time"

	"vidimus/store"
)

// Store is the part of *store.Store that an Issuer uses.
type Store interface {
	clientStore
	callStore
	leaseStore
	sweepStore
	NewID(now time.Time) string
	Evidence(ctx context.Context, clientID, id string) (store.Evidence, error)
	Cached(ctx context.Context, clientID string, fingerprint [32]byte) (store.CacheEntry, error)
	Writable() error
}

type clientStore interface {
	Client(ctx context.Context, id string) (store.Client, error)
	ClientWithLogo(ctx context.Context, id string) (store.Client, []byte, error)
	Brand(ctx context.Context, clientID, name string) (store.Brand, error)
	BrandWithLogo(ctx context.Context, clientID, name string) (store.Brand, []byte, error)
}

type callStore interface {
	CallByKey(ctx context.Context, key store.Key, now time.Time) (store.Call, error)
	Accept(ctx context.Context, call *store.Call, submissions []store.Submission, now time.Time) error
	Reopen(ctx context.Context, call *store.Call) error
	Document(ctx context.Context, id string) ([]byte, error)
	Commit(ctx context.Context, settlement store.Settlement) error
	Fail(ctx context.Context, settlement store.Settlement) error
}

type leaseStore interface {
	Beat(ctx context.Context, frontID string) ([]store.Front, error)
	Dismiss(ctx context.Context, front store.Front) error
	Leave(ctx context.Context, frontID string) error
	Backlog(ctx context.Context) ([]store.Unfinished, error)
	TakeOver(ctx context.Context, from store.Unfinished, frontID, lease string) (store.Call, error)
	Quarantine(ctx context.Context, call *store.Call) error
}

type sweepStore interface {
	Sweep(ctx context.Context, now time.Time) error
	BeginSweep(ctx context.Context, now time.Time) (pausedUntil time.Time, err error)
	RedateLedgers(ctx context.Context, now time.Time) error
	Expire(ctx context.Context, by time.Time, now func() time.Time, report func(store.Expired)) error
}
