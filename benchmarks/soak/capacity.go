package soak

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sys/unix"

	"vidimus/benchmarks/load"
	"vidimus/benchmarks/measure"
)

// peak returns the most calls a second that the service sustains, with few callers or with many.
func (s *stand) peak(ctx context.Context) (best float64, err error) {
	for _, atOnce := range []int{load.AtOnce, 4 * load.AtOnce} {
		perSecond, _, err := s.saturate(ctx, atOnce, s.plan.Gauge/2)
		if err != nil {
			return 0, err
		}
		best = max(best, perSecond)
	}
	return best, nil
}

func (s *stand) saturate(ctx context.Context, atOnce int, period time.Duration) (perSecond float64, calls int, err error) {
	run := measure.Saturate(ctx, atOnce, period, s.issuing(ctx))
	return run.PerSecond(http.StatusCreated), len(run.Latencies[http.StatusCreated]), run.Expect(http.StatusCreated)
}

// fitDisk warms the service up, and decides how much must be erased for so long a time at its capacity to fit the disk.
func (s *stand) fitDisk(ctx context.Context, busy time.Duration) error {
	if s.plan.DiskGB == 0 {
		var disk unix.Statfs_t
		if err := unix.Statfs(s.Data, &disk); err != nil {
			return err
		}
		s.plan.DiskGB = 0.8 * float64(disk.Bavail) * float64(disk.Bsize) / 1e9
	}
	perSecond, calls, err := s.saturate(ctx, load.AtOnce, 5*s.rig.Period)
	if err != nil {
		return err
	}
	stored, err := s.DataGB()
	needed := stored / float64(calls) * perSecond * busy.Seconds()
	s.erased = max(0, 1-s.plan.DiskGB/needed)
	return err
}
