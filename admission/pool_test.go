package admission

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// wait asks the pool in the background, and returns once it was served or has begun to wait.
func wait(t *testing.T, pool *Pool, clientID string, amount int64) chan *Grant {
	served := make(chan *Grant, 1)
	go func() {
		if grant, err := pool.Acquire(t.Context(), clientID, amount); err == nil {
			served <- grant
		}
	}()
	synctest.Wait()
	return served
}

func TestAClientQueuesBehindItselfOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(Limits{Client: 2, Total: 3})
		first, second := <-wait(t, pool, "flood", 2), wait(t, pool, "flood", 1)
		assert.Empty(t, second)
		assert.Len(t, wait(t, pool, "quiet", 1), 1)
		first.Release()
		first.Release()
		(<-second).Release()
		assert.EqualValues(t, 1, pool.total.held)
		assert.Len(t, pool.clients, 1)
	})
}

func TestTheClientThatHoldsLeastGoesFirstAndIsNotOvertaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(Limits{Client: 4, Total: 4})
		one, two := <-wait(t, pool, "flood", 1), <-wait(t, pool, "flood", 1)
		<-wait(t, pool, "flood", 2)
		small, large := wait(t, pool, "flood", 1), wait(t, pool, "quiet", 2)
		one.Release()
		synctest.Wait()
		assert.Zero(t, len(small)+len(large))
		two.Release()
		(<-large).Release()
		<-small
	})
}

func TestAWaiterThatLeavesLetsTheNextThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(Limits{Client: 2, Total: 2})
		<-wait(t, pool, "first", 1)
		go func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := pool.Acquire(ctx, "large", 2)
			assert.ErrorIs(t, err, context.DeadlineExceeded)
		}()
		synctest.Wait()
		small := wait(t, pool, "small", 1)
		assert.Empty(t, small)
		<-small
	})
}

// A deadlock would end the bubble with a panic.
func TestGrowingGrantsAllFinishWithinOneGrantOfTheLimits(t *testing.T) {
	const largest, steps = 40, 4
	for seed := range uint64(50) {
		synctest.Test(t, func(t *testing.T) {
			limits := Limits{Client: 50, Total: 120}
			pool := NewPool(limits)
			var uploads sync.WaitGroup
			for n := range uint64(60) {
				random := rand.New(rand.NewPCG(seed, n))
				uploads.Go(func() {
					grant, err := pool.Acquire(t.Context(), fmt.Sprint(random.IntN(5)), 1)
					require.NoError(t, err)
					defer grant.Release()
					for range random.IntN(steps + 1) {
						time.Sleep(time.Duration(random.IntN(100)))
						require.NoError(t, grant.Grow(t.Context(), 1+random.Int64N(largest/steps)))
						pool.mu.Lock()
						assert.LessOrEqual(t, pool.total.held, limits.Total+largest)
						assert.LessOrEqual(t, pool.clients[grant.clientID].held, limits.Client+2*largest)
						pool.mu.Unlock()
					}
				})
			}
			uploads.Wait()
			assert.Empty(t, pool.clients)
			assert.Zero(t, pool.total)
		})
	}
}
