package admission

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const largest = 32 << 20

func take(t *testing.T, tickets *Tickets, clientID string) *Ticket {
	t.Helper()
	ticket, err := tickets.Take(clientID, "token of "+clientID)
	require.NoError(t, err)
	return ticket
}

func TestAnOverloadedFrontRefusesOnlyClientsWithManyCalls(t *testing.T) {
	tickets := NewTickets()
	var held []*Ticket
	for n := range maxCalls {
		assert.False(t, tickets.Overloaded("token of 0"))
		held = append(held, take(t, tickets, fmt.Sprint(n/maxClientCalls)))
	}
	_, err := tickets.Take("0", "token of 0")
	assert.ErrorIs(t, err, ErrClientBacklog)
	_, err = tickets.Take("2", "a new token")
	assert.ErrorIs(t, err, ErrOverloaded)
	assert.True(t, tickets.Overloaded("token of 2"))

	for range minClientCalls {
		assert.False(t, tickets.Overloaded("token of quiet"))
		held = append(held, take(t, tickets, "quiet"))
	}
	assert.True(t, tickets.Overloaded("token of quiet"))
	for _, ticket := range held {
		ticket.Close()
	}
	assert.Empty(t, tickets.calls)
}

func TestReadBodyGivesTheWholeBodyUpToItsLimit(t *testing.T) {
	const limit = 5 * firstBytes
	for _, size := range []int64{0, 1, freeBytes, freeBytes + 1, freeBytes + 2, firstBytes, firstBytes + 1, limit, limit + 1} {
		content := bytes.Repeat([]byte("0123456"), int(size/7+1))[:size]
		for _, length := range []int64{size, -1} {
			tickets := NewTickets()
			ticket := take(t, tickets, "shop")
			body, err := ticket.ReadBody(t.Context(), iotest.HalfReader(bytes.NewReader(content)), length, limit)
			assert.LessOrEqual(t, tickets.memory.total.held, 4*size)
			ticket.Close()
			assert.Zero(t, tickets.memory.total.held)
			if size > limit {
				assert.ErrorIs(t, err, ErrTooLarge)
				continue
			}
			require.NoError(t, err)
			assert.True(t, bytes.Equal(content, body), "size %d, length %d", size, length)
		}
	}
}

func TestSlowUploadsHoldOnlyAboutWhatHasArrived(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tickets := NewTickets()
		for _, length := range []int64{-1, -1, -1, largest} {
			body, sender := io.Pipe()
			defer sender.CloseWithError(io.ErrUnexpectedEOF)
			go func() {
				_, err := take(t, tickets, "slow").ReadBody(t.Context(), body, length, largest)
				assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
			}()
			_, err := sender.Write(make([]byte, 40<<10))
			require.NoError(t, err)
		}
		synctest.Wait()
		assert.EqualValues(t, 3*4*freeBytes+firstBytes, tickets.memory.total.held)
	})
}

func TestAWaitForMemoryEndsInARefusalThatSaysWhoHoldsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tickets := NewTickets()
		for client, bytes := range map[string]int64{"a": maxClientBytes, "b": maxClientBytes, "c": maxBytes - 2*maxClientBytes} {
			require.NoError(t, take(t, tickets, client).reserve(t.Context(), bytes))
		}
		start := time.Now()
		assert.ErrorIs(t, take(t, tickets, "a").reserve(t.Context(), firstBytes), ErrClientLimit)
		assert.ErrorIs(t, take(t, tickets, "d").reserve(t.Context(), 2*firstBytes), ErrUnavailable)
		assert.NoError(t, take(t, tickets, "d").reserve(t.Context(), firstBytes), "every client can have so much")
		assert.NoError(t, take(t, tickets, "a").reserve(t.Context(), freeBytes))
		assert.Equal(t, 2*maxWait, time.Since(start))
	})
}

func TestATicketsWaitsAddUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tickets, start := NewTickets(), time.Now()
		tickets.cores.SetCapacity(1)
		memory, core := take(t, tickets, "shop"), take(t, tickets, "shop")
		require.NoError(t, memory.reserve(t.Context(), maxClientBytes))
		require.NoError(t, core.Compute(t.Context(), time.Second, func() error { return nil }))
		time.AfterFunc(maxWait/2, memory.Close)

		late := take(t, tickets, "shop")
		require.NoError(t, late.reserve(t.Context(), firstBytes))
		assert.ErrorIs(t, late.Compute(t.Context(), time.Second, nil), ErrClientLimit)
		assert.Equal(t, maxWait, time.Since(start))
	})
}

func TestLongWorkKeepsItsCoreAndHindersNoShortWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tickets, nothing := NewTickets(), func() error { return nil }
		tickets.cores.SetCapacity(1)
		first := take(t, tickets, "scans")
		require.NoError(t, first.Compute(t.Context(), time.Second, nothing))
		require.NoError(t, first.Compute(t.Context(), time.Second, nothing))

		start := time.Now()
		assert.NoError(t, take(t, tickets, "scans").Compute(t.Context(), time.Millisecond, nothing))
		assert.NoError(t, take(t, tickets, "other").Compute(t.Context(), time.Second, nothing))
		assert.Zero(t, time.Since(start))
		assert.ErrorIs(t, take(t, tickets, "scans").Compute(t.Context(), time.Second, nothing), ErrClientBacklog)
		left, hangUp := context.WithCancel(t.Context())
		hangUp()
		assert.ErrorIs(t, take(t, tickets, "scans").Compute(left, time.Second, nothing), context.Canceled)

		first.ReleaseBody()
		assert.NoError(t, take(t, tickets, "scans").Compute(t.Context(), time.Second, nothing))
	})
}
