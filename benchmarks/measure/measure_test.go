//go:build linux

package measure

import (
	"errors"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPercentile(t *testing.T) {
	var values []float64
	for n := 200; n > 0; n-- {
		values = append(values, float64(n))
	}
	assert.Equal(t, []float64{1, 100, 198, 200},
		[]float64{Percentile(values, 0), Percentile(values, 50), Percentile(values, 99), Percentile(values, 100)})
	assert.Equal(t, 9.0, Percentile([]float64{9, 1, 2}, 99), "few values must not hide the worst")
}

func TestAtRateDoesNotWaitForAnswers(t *testing.T) {
	var begun sync.WaitGroup
	begun.Add(20)
	run := AtRate(t.Context(), 1280, time.Second/64, func() (int, error) {
		begun.Done()
		begun.Wait()
		return http.StatusOK, nil
	})
	assert.Len(t, run.Latencies[http.StatusOK], 20)
}

func TestARunAccountsForEveryAnswer(t *testing.T) {
	run := &Run{Elapsed: 2 * time.Second, Latencies: map[int][]time.Duration{201: {time.Second, time.Millisecond, time.Minute}, 503: {0}}}
	assert.Equal(t, 1.5, run.PerSecond(201))
	assert.Equal(t, 1000.0, run.PercentileMs(201, 50))
	require.NoError(t, run.Expect(201, 503))
	require.ErrorContains(t, run.Expect(201), "503")

	reset := errors.New("reset")
	assert.ErrorIs(t, Saturate(t.Context(), 2, 0, func() (int, error) { return 201, reset }).Expect(201), reset)
}

var kept []byte

func TestStagesChargesEachItsOwnAllocations(t *testing.T) {
	const mb = 1 << 20
	costs, err := Stages(0, func(lap Lap) error {
		for i, stage := range []string{"first", "", "third"} {
			kept = make([]byte, (i+1)*mb)
			lap(stage)
		}
		return nil
	})
	require.NoError(t, err)
	require.Len(t, costs, 2)
	assert.InEpsilon(t, 1*mb, costs["first"].Bytes, 0.1)
	assert.InEpsilon(t, 3*mb, costs["third"].Bytes, 0.1)
	assert.Len(t, kept, 3*mb)
}
