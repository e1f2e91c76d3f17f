package issuer

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWaitingCallersAreCappedForEachClientAndOverall(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front, release := f.start(), f.runner.hold()
		var waiting sync.WaitGroup
		crowd := func(name string, count int) {
			f.client = f.addClient(name)
			f.client.Standard, f.client.Evidence = maxCallers, maxCallers
			for n := range count {
				call := f.call(fmt.Sprint(n), plain)
				waiting.Go(func() {
					_, err := front.Issue(t.Context(), call)
					assert.NoError(t, err)
				})
			}
			synctest.Wait()
		}
		oneMore := func() Call {
			call := f.call("one more", plain)
			call.ReadBody = func() ([]byte, error) { panic("a refusal needs no body") }
			return call
		}
		crowd("first", maxClientCallers)
		f.refuse(front, oneMore(), ErrClientBacklog)
		assert.Equal(t, [2]int{maxClientCallers, maxClientCallers}, f.spent())
		crowd("second", maxClientCallers)
		assert.False(t, front.Swamped(0))
		crowd("third", maxCallers-2*maxClientCallers)
		f.refuse(front, oneMore(), ErrSwamped)
		assert.True(t, front.Swamped(0))

		release()
		waiting.Wait()
		assert.False(t, front.Swamped(0))
		f.issue(front, f.call("one more", plain))
		assert.True(t, front.Swamped(maxCallers), "uploads that wait for memory are callers too")
	})
}

func TestASwampedFrontKeepsFewCallersUntilTheRefusalsStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCallers(func() int { return 50 })
		const few = fewCallers + 2*50
		fill := func(clientID func(n int) string) (entered int) {
			for ; c.room(clientID(entered)) == nil; entered++ {
				require.NoError(t, c.enter(clientID(entered)))
			}
			for n := range entered {
				c.leave(clientID(n))
			}
			return entered
		}
		one := func(int) string { return "flood" }
		assert.Equal(t, maxCallers, fill(strconv.Itoa))
		for range 5 {
			time.Sleep(calmAfter / 2)
			assert.Equal(t, few, fill(strconv.Itoa))
		}
		time.Sleep(calmAfter / 2)
		assert.Equal(t, few*clientPercent/100, fill(one))
		time.Sleep(calmAfter / 2)
		assert.Equal(t, maxClientCallers, fill(one), "one client cannot keep the front swamped")
	})
}

func TestTheLineGrowsLongerInAStallThanUnderOverload(t *testing.T) {
	const usualGap = time.Millisecond
	// heldAtRefusal carries the usual load for a while, and then answers nobody.
	heldAtRefusal := func(pause, gap time.Duration) (held int) {
		synctest.Test(t, func(t *testing.T) {
			c := newCallers(func() int { return 2 })
			for range 2 * time.Minute / usualGap {
				require.NoError(t, c.enter("shop"))
				time.Sleep(usualGap)
				c.leave("shop")
			}
			time.Sleep(pause)
			for range pause / usualGap {
				require.NoError(t, c.room("late"))
				require.NoError(t, c.enter(strconv.Itoa(c.total)))
			}
			for c.room("next") == nil {
				require.NoError(t, c.enter(strconv.Itoa(c.total)))
				time.Sleep(gap)
			}
			held = c.total
		})
		return held
	}
	assert.Equal(t, maxCallersInAStall, heldAtRefusal(0, usualGap))
	assert.Equal(t, maxCallersInAStall, heldAtRefusal(1500*time.Millisecond, usualGap), "the whole process stood still")
	assert.InDelta(t, maxCallers, heldAtRefusal(0, usualGap/5), maxCallers/4)
}

func TestACallThatHadRoomIsNotRefusedForOthersOnceItsBodyHasCome(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start()
		overtakenBy := func(key string, callers int, clientID func(n int) string) Call {
			call := f.call(key, plain)
			call.ReadBody = func() ([]byte, error) {
				for n := range callers {
					require.NoError(t, front.callers.enter(clientID(n)))
				}
				return []byte(plain), nil
			}
			return call
		}
		f.refuse(front, overtakenBy("own", maxClientCallers, func(int) string { return f.client.ID }), ErrClientBacklog)
		f.client = f.addClient("other")
		f.issue(front, overtakenBy("others", maxCallers, strconv.Itoa))
		assert.True(t, front.Swamped(0))
	})
}

func TestLateBodiesNeitherShutOutOtherClientsNorGrowWithoutBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCallers(func() int { return 1 })
		require.True(t, c.swamped(maxCallers))
		for range maxClientCallers {
			require.NoError(t, c.enter("bulk"))
		}
		assert.ErrorIs(t, c.room("bulk"), ErrClientBacklog)
		assert.NoError(t, c.room("quiet"))

		for n := c.total; n < 2*maxCallers; n++ {
			require.NoError(t, c.enter(strconv.Itoa(n)))
		}
		assert.ErrorIs(t, c.enter("quiet"), ErrSwamped)
	})
}

func TestACallIsRefusedIfTheDiskFilledWhileItsBodyCame(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front, call := f.start(), f.call("key", plain)
		call.ReadBody = func() ([]byte, error) {
			front.backlog.stall(&work{})
			return []byte(plain), nil
		}
		f.refuse(front, call, ErrDatabaseAway)
		assert.Zero(t, f.spent())
	})
}

func TestAClientSitsOutWhileItsPDFsWaitForTheRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := newTurns(func() int { return 2 })
		stored := turns.store("flood", maxStoring)
		dealt := make(chan error, 1)
		go func() { dealt <- turns.take(t.Context(), "flood") }()
		require.NoError(t, turns.take(t.Context(), "quiet"))
		synctest.Wait()
		assert.Empty(t, dealt)
		stored()
		assert.NoError(t, <-dealt)
	})
}

func TestLargeBodiesWaitForTheirClientsShareOfTheCores(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start()
		large := `{"title": "Large", "summary": "` + strings.Repeat("a", quickToParse) + `"}`
		f.issue(front, f.call("known", large))
		cores := front.parsers.Of(f.client.ID)
		require.True(t, cores.TryAcquire(front.parsers.Allowance))

		patience, hangUp := context.WithCancel(t.Context())
		answered := make(chan error, 3)
		for key, ctx := range map[string]context.Context{"known": t.Context(), "new": t.Context(), "left": patience} {
			go func() {
				_, err := front.Issue(ctx, f.call(key, large))
				answered <- err
			}()
		}
		other := f.call("other", large)
		other.Client = f.addClient("other")
		f.issue(front, other)
		f.issue(front, f.call("small", plain))
		synctest.Wait()
		assert.Empty(t, answered)

		hangUp()
		assert.ErrorIs(t, <-answered, ErrUnavailable)
		cores.Release(front.parsers.Allowance)
		assert.NoError(t, <-answered)
		assert.NoError(t, <-answered)
		assert.Equal(t, [2]int{4, 3}, f.spent())
		assert.Zero(t, front.callers.total)
	})
}
