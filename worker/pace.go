package worker

import (
	"sync"
	"time"
)

const (
	// handover is about how long a job takes to travel to a worker and its result back.
	handover = 2 * time.Millisecond
	// maxJobsPerCore lets a core seal 640 documents a second with a timestamp server that takes 100 ms.
	maxJobsPerCore = 64
)

// pace works out how many jobs must be in flight to keep a core drawing: one, and as many more as it could draw
// while that one is sealed and handed over. Any beyond those would queue ahead of another client's next job.
type pace struct {
	mu           sync.Mutex
	render, seal time.Duration // moving averages
}

func (p *pace) observe(render, seal time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.render == 0 {
		p.render, p.seal = render, seal
	}
	p.render += (render - p.render) / 8
	// A slow seal may only have queued behind others, which more jobs would make worse; so the average is slow to rise.
	if seal < p.seal {
		p.seal += (seal - p.seal) / 4
	} else {
		p.seal += (seal - p.seal) / 64
	}
}

func (p *pace) jobsPerCore() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.render == 0 {
		return 2
	}
	return min(2+int((p.seal+handover)/p.render), maxJobsPerCore)
}
