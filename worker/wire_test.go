package worker

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheOrdersOwnAnswerIsAccepted(t *testing.T) {
	own, other := [32]byte{1}, [32]byte{2}
	message, err := encodeAnswer(own, stubResult(heldJob), nil)
	require.NoError(t, err)
	_, err = decodeAnswer(own, message)
	require.NoError(t, err)

	_, err = decodeAnswer(other, message)
	assert.ErrorContains(t, err, "another job")
	for size := range len(message) {
		_, err = decodeAnswer(own, message[:size])
		requirePassing(t, err)
	}
	message, err = encodeAnswer(other, Result{}, ErrUnfit)
	require.NoError(t, err)
	_, err = decodeAnswer(own, message)
	requirePassing(t, err)
}

func FuzzWire(f *testing.F) {
	ordered, _ := encodeOrder(order{Job: heldJob})
	answered, _ := encodeAnswer([32]byte{}, stubResult(heldJob), nil)
	f.Add(ordered)
	f.Add(answered)
	f.Add([]byte("o{\"LogoSize\":9}\nshort"))
	f.Fuzz(func(t *testing.T, message []byte) {
		if o, err := decodeOrder(message); err == nil {
			assert.Nil(t, o.Job.Document)
			assert.Less(t, len(o.Job.Source)+len(o.Job.Brand.Logo), len(message))
		}
		if result, err := decodeAnswer([32]byte{}, message); err == nil {
			assert.Equal(t, stubResult(Job{Source: result.PDF}).SHA256, result.SHA256)
		}
	})
}

func TestRosterAddsUpTheLiving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := roster{members: map[string]member{}}
		old, renewed := Seal{Certificate: "01"}, Seal{Certificate: "02"}
		r.hear("a", Fleet{Capacity: 2, Seals: []Seal{old}, TSAFailures: 5})
		time.Sleep(patience / 2)
		r.hear("b", Fleet{Capacity: 3, Seals: []Seal{renewed}, TSAFailures: 1})
		assert.Equal(t, Fleet{5, []Seal{old, renewed}, 6}, r.current())
		time.Sleep(patience / 2)
		assert.Equal(t, Fleet{3, []Seal{renewed}, 6}, r.current())
		r.cutOff()
		assert.Equal(t, Fleet{0, nil, 6}, r.current())
		r.hear("a", Fleet{Capacity: 2, Seals: []Seal{renewed}, TSAFailures: 7})
		assert.Equal(t, Fleet{2, []Seal{renewed}, 8}, r.current())

		time.Sleep(forgetAfter + time.Second)
		assert.Zero(t, r.current().Capacity)
		assert.Empty(t, r.members)
	})
}
