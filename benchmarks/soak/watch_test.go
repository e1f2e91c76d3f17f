package soak

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"vidimus/benchmarks/report"
)

func TestGrowthIsToldFromWarmingUpAndSpikes(t *testing.T) {
	verdicts := func(values ...float64) (all []string) {
		table := report.Targets("", "")
		vitals{memoryMB: values, goroutines: values, peakMB: values[len(values)-1]}.judge(table)
		for _, row := range table.Rows {
			all = append(all, row.Verdict)
		}
		return all
	}
	assert.Equal(t, []string{report.Met, report.Met, report.Met}, verdicts(20, 50, 80, 100, 100, 100, 100, 100, 100, 100, 180, 101))
	assert.Equal(t, []string{report.Missed, report.Missed, report.Missed}, verdicts(100, 110, 120, 130, 140, 150, 160, 170, 180, 190, 200, 210))
}
