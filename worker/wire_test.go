package worker

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestOnlyAJobsOwnWholeMessageIsAccepted(t *testing.T) {
	server := testenv.Redis(t)
	raw := server.Client()
	e := newEndpoint(raw, discard)
	receive := func(job string, value []byte) ([]byte, error) {
		require.NoError(t, raw.Set(t.Context(), mailboxPrefix+job, value, 0).Err())
		m := e.openMailbox(job, "", "secret", nil)
		defer m.close(t.Context())
		m.step = 3
		m.announced.Store(3)
		return m.receive(t.Context())
	}
	require.NoError(t, raw.Set(t.Context(), mailboxPrefix+"own", "", 0).Err())
	sender := e.openMailbox("own", "", "secret", nil)
	sender.step = 3
	require.NoError(t, sender.send(t.Context(), []byte("the "), []byte("answer")))
	value := []byte(raw.Get(t.Context(), mailboxPrefix+"own").Val())

	message, err := receive("own", value)
	require.NoError(t, err)
	assert.Equal(t, "the answer", string(message))
	_, err = receive("other", value)
	requireTransient(t, err)
	for size := range len(value) {
		_, err = receive("own", value[:size])
		requireTransient(t, err)
	}
}

func FuzzWire(f *testing.F) {
	ordered, _ := encodeOrder(heldJob)
	answered, _ := encodeAnswer(stubResult(heldJob), nil)
	f.Add(bytes.Join(ordered, nil))
	f.Add(bytes.Join(answered, nil))
	f.Add([]byte("{\"LogoSize\":9}\nshort"))
	f.Fuzz(func(t *testing.T, message []byte) {
		if job, err := decodeOrder(message); err == nil {
			assert.Nil(t, job.Document)
			assert.Less(t, len(job.Source)+len(job.Brand.Logo), len(message))
		}
		if result, err := decodeAnswer(message); err == nil {
			assert.Equal(t, stubResult(Job{Source: result.PDF}).SHA256, result.SHA256)
		}
	})
}

func TestTheRosterAddsUpTheLiving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoster(discard)
		r.setRoots(Roots{Accepted: [][]byte{nil}})
		old, renewed := Seal{Certificate: "01"}, Seal{Certificate: "02"}
		r.update(workerHeartbeat{Worker: "a", Fleet: Fleet{Capacity: 2, Seals: []Seal{old}, TSAFailures: 5}})
		time.Sleep(heartbeatTimeout / 2)
		r.update(workerHeartbeat{Worker: "b", Fleet: Fleet{Capacity: 3, Seals: []Seal{renewed}, TSAFailures: 1}})
		assert.Equal(t, Fleet{Capacity: 5, Seals: []Seal{old, renewed}, TSAFailures: 6}, r.fleet())
		time.Sleep(heartbeatTimeout / 2)
		synctest.Wait()
		assert.Equal(t, Fleet{Capacity: 3, Seals: []Seal{renewed}, TSAFailures: 6}, r.fleet())
		r.disconnect()
		assert.Equal(t, Fleet{Capacity: 0, Seals: nil, TSAFailures: 6}, r.fleet())
		r.update(workerHeartbeat{Worker: "a", Fleet: Fleet{Capacity: 2, Seals: []Seal{renewed}, TSAFailures: 7}})
		assert.Equal(t, Fleet{Capacity: 2, Seals: []Seal{renewed}, TSAFailures: 8}, r.fleet())

		time.Sleep(heartbeatTimeout + time.Second)
		assert.Zero(t, r.fleet().Capacity)
		assert.Empty(t, r.members)
	})
}
