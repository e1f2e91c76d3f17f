package admission

import (
	"runtime"
	"sync"
	"time"
)

// AddThread gives long work a thread of its own, until done is called. Go lets a busy goroutine keep its thread for
// 10 ms, and a short call would wait that long at each of its steps. The system interrupts a busy thread at once.
func AddThread(cost time.Duration) (done func()) {
	if !isLong(cost) {
		return func() {}
	}
	changeThreads(+1)
	return func() { changeThreads(-1) }
}

var threads sync.Mutex

func changeThreads(change int) {
	threads.Lock()
	defer threads.Unlock()
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + change)
}
