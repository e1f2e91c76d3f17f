package admission

import (
	"runtime"
	"sync"
	"time"
)

// AddThread lets Go run one more thread, until done is called. Go lets a busy goroutine keep its thread for 10 ms, and
// while all are busy a short call waits that long at each of its steps. The system interrupts a busy thread at once.
func AddThread() (done func()) {
	changeThreads(+1)
	return func() { changeThreads(-1) }
}

// AddThreadIfLong gives work of that cost a thread of its own, if it is long enough to keep others waiting.
func AddThreadIfLong(cost time.Duration) (done func()) {
	if isLong(cost) {
		return AddThread()
	}
	return func() {}
}

var threads sync.Mutex

func changeThreads(change int) {
	threads.Lock()
	defer threads.Unlock()
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + change)
}
