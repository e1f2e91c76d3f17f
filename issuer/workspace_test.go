package issuer

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/store"
)

func TestLargeCallsEnterTheWorkspaceInTurnAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		space, start := newWorkspace(), time.Now()
		entered := make(chan string, 8)
		run := func(client string, size int64) {
			go func() {
				leave, err := space.enter(t.Context(), &work{client: store.Client{ID: client}, call: store.Call{Load: store.Load{Bytes: size}}})
				require.NoError(t, err)
				entered <- fmt.Sprint(client, " ", time.Since(start))
				time.Sleep(time.Second)
				leave()
			}()
			synctest.Wait()
		}
		for range 4 {
			run("shop", workspaceBytes)
		}
		run("bank", workspaceBytes)
		run("shop", largeCall)
		for _, want := range []string{"shop 0s", "shop 0s", "shop 1s", "bank 2s", "shop 3s", "shop 4s"} {
			assert.Equal(t, want, <-entered)
		}
		time.Sleep(time.Second)
	})
}
