package worker

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"vidimus/pdf/typeset/fonts"
	"vidimus/signing/signingtest"
)

func TestOnlyTheBestEquippedWorkersGetJobs(t *testing.T) {
	r := newRoster(discard)
	r.setRoots(Roots{Accepted: [][]byte{{1}}})
	join := func(id, level string, root byte, files, capacity int) {
		r.update(workerHeartbeat{Worker: id, Fleet: Fleet{
			Capacity: capacity, Seals: []Seal{{Level: level, Root: []byte{root}}}, Fonts: fonts.Summary{Files: files},
		}})
	}
	join("complete", "B-LT", 1, 3, 1)
	join("its twin", "B-LT", 1, 3, 2)
	join("no level", "B-T", 1, 3, 4)
	join("no fonts", "B-LT", 1, 0, 8)
	join("stranger", "B-LTA", 2, 9, 16)
	assert.Equal(t, 3, r.fleet().Capacity)
	_, excluded := r.verdicts()
	assert.Len(t, excluded, 3)
	assert.Contains(t, excluded["no level"], "it has B-T and 3 further fonts")
	assert.Contains(t, excluded["no fonts"], "--font-dir")
	for range 10 {
		chosen, _, _ := r.assign(0)
		assert.NotContains(t, excluded, chosen.id)
	}
}

func TestAChainMayStopOneShortOfAnAcceptedRoot(t *testing.T) {
	ours, theirs := signingtest.NewAuthority(), signingtest.NewAuthority()
	defer ours.Close()
	defer theirs.Close()
	top := func(authority *signingtest.Authority, below int) []byte {
		chain := authority.NewSigner(nil).Chain
		return chain[len(chain)-1-below].Raw
	}
	root, intermediate := top(ours, 0), top(ours, 1)
	roots := Roots{Accepted: [][]byte{root}}
	assert.NoError(t, roots.Check(root))
	assert.NoError(t, roots.Check(intermediate))
	assert.ErrorContains(t, roots.Check(top(theirs, 0)), "not one of this installation's")
	assert.Error(t, roots.Check(top(theirs, 1)), "an issuer of the same name")
	assert.Error(t, roots.Check(nil))
	roots.Retired = [][]byte{intermediate}
	assert.ErrorContains(t, roots.Check(intermediate), "is retired")
}
