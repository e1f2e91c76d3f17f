package issuer

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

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
		assert.False(t, front.Swamped())
		crowd("third", maxCallers-2*maxClientCallers)
		assert.True(t, front.Swamped())
		f.refuse(front, oneMore(), ErrBacklogFull)

		release()
		waiting.Wait()
		assert.False(t, front.Swamped())
		f.issue(front, f.call("one more", plain))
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
