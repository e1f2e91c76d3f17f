package worker

import (
	"sync"
	"time"
)

const (
	// handover is about how long a job takes to travel to a worker and its result back.
	handover = 2 * time.Millisecond
	// A core always has a job to draw while another is sealed.
	minJobsPerCore = 2
	// maxJobsPerCore lets a core seal 640 documents a second with a timestamp server that takes 100 ms.
	maxJobsPerCore = 64
)

// pace works out how many jobs must be in flight to keep a core drawing: one, and as many more as it could draw
// while that one is sealed and handed over. Any beyond those would queue ahead of another client's next job.
// So would those that the signer cannot work on together, as with a token that signs one at a time.
type pace struct {
	mu           sync.Mutex
	render, seal time.Duration // moving averages
	calmSeal     time.Duration // likewise, of the jobs that had little company
	bearable     float64       // jobs for each core that the signer takes without keeping them waiting
}

// observe notes a job's times, and how many jobs for each core were in flight when it began.
func (p *pace) observe(render, seal time.Duration, company float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.render == 0 {
		p.render, p.seal, p.calmSeal, p.bearable = render, seal, seal, minJobsPerCore
	}
	p.render += (render - p.render) / 8
	p.seal += (seal - p.seal) / 8
	if company <= minJobsPerCore {
		p.calmSeal = max(seal, p.calmSeal+(seal-p.calmSeal)/4) // under load there may be no second chance to learn of a slower signer
	}
	// Twice the jobs that were really served at once, so that a signer that can do more gets to show it.
	// A lull says nothing about the signer: only a seal that was kept waiting lowers the number.
	rest := p.render + handover
	if shown := 2 * company * float64(p.calmSeal+rest) / float64(seal+rest); shown > p.bearable || shown < company {
		p.bearable += (min(shown, maxJobsPerCore) - p.bearable) / 8
	}
}

func (p *pace) jobsPerCore() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.render == 0 {
		return minJobsPerCore
	}
	return max(minJobsPerCore, min(minJobsPerCore+int((p.seal+handover)/p.render), int(p.bearable+0.5)))
}
