package behaviour

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/store"
)

// A kept is the model of one piece of evidence: the rules of retention, as plainly as they can be written.
type kept struct {
	id                    string
	keepUntil, eraseAfter time.Time
	held, erased          bool
}

func (k *kept) hold() int {
	if k.erased {
		return 410
	}
	k.held = true
	return 204
}

func (k *kept) release() int {
	k.held = false
	return 204
}

func (k *kept) erase(now time.Time) int {
	if k.held || now.Before(k.keepUntil) {
		return 409
	}
	k.erased = true
	return 204
}

func (k *kept) expire(now time.Time) int {
	if !k.eraseAfter.IsZero() && !now.Before(k.eraseAfter) {
		k.erase(now)
	}
	return 0
}

// A move is one thing done to evidence, in the model and in the service. Each gives the answer's status.
type move struct {
	name    string
	model   func(*kept) int
	service func(c *caller, id string) int
}

func movesOf(w *world) []move {
	return []move{
		{"hold", (*kept).hold, func(c *caller, id string) int { return c.placeHold(id, "").status }},
		{"release", (*kept).release, func(c *caller, id string) int { return c.releaseHold(id).status }},
		{"erase", func(k *kept) int { return k.erase(w.now()) }, func(c *caller, id string) int { return c.erase(id).status }},
		{"expire", func(k *kept) int { return k.expire(w.now()) }, func(c *caller, _ string) int {
			require.NoError(c.t, w.store.Expire(c.t.Context(), w.now(), w.now, func(store.Expired) {}))
			return 0
		}},
	}
}

// explains reports whether the moves, in some order, give those answers and leave the evidence so.
func explains(before kept, moves []move, answers []int, after kept, now time.Time) bool {
	if len(moves) == 0 {
		before.expire(now)
		return before == after
	}
	for n := range moves {
		next := before
		if moves[n].model(&next) == answers[n] && explains(next, without(moves, n), without(answers, n), after, now) {
			return true
		}
	}
	return false
}

func without[T any](all []T, n int) []T { return append(all[:n:n], all[n+1:]...) }

func TestRetentionAgreesWithTheModel(t *testing.T) { everywhere(t, nil, movesAtTheSameInstant) }

// Each step makes a few moves at once, on several fronts if there can be, and often at the very instant of a date.
func movesAtTheSameInstant(t testing.TB, w *world) {
	c := w.patientClient(t)
	fronts := []*caller{c, c}
	if w.postgres {
		fronts[1] = c.onNewFront()
	}
	random, all, seen := rand.New(rand.NewPCG(1, 0)), movesOf(w), map[string]bool{}
	expire := all[3]
	for piece := range 30 {
		var state kept
		var members []string
		if seconds := random.IntN(4); seconds > 0 {
			state.keepUntil = w.now().Add(time.Duration(seconds) * time.Second)
			members = append(members, dated("keep_until", state.keepUntil))
		}
		if seconds := random.IntN(4); seconds > 0 {
			state.eraseAfter = w.now().Add(time.Duration(seconds) * time.Second)
			members = append(members, dated("erase_after", state.eraseAfter))
		}
		state.id = c.issued(withRecord(strings.Join(members, ","))).ID
		for step := 0; step < 4 && !state.erased; step++ {
			w.pass(t, time.Second)
			moves := []move{pick(random, all...), pick(random, all...), pick(random, all...)}
			var answers []int
			for _, r := range together(len(moves), func(n int) *reply { return &reply{status: moves[n].service(fronts[n%2], state.id)} }) {
				answers = append(answers, r.status)
			}
			expire.service(c, "")

			result, after := c.result(state.id), state
			after.held, after.erased = result.Held, result.Status == wire.Erased
			// The front's own sweep may have come at any point too.
			require.True(t, explains(state, moves, answers, after, w.now()) || explains(state, append(moves, expire), append(answers, 0), after, w.now()),
				"piece %d: %+v, then %s, %s and %s gave %v and %+v", piece, state, moves[0].name, moves[1].name, moves[2].name, answers, after)
			require.Equal(t, map[bool]int{false: 200, true: 410}[after.erased], c.get(result.URL).status)
			state = after
			for n := range moves {
				seen[fmt.Sprint(moves[n].name, answers[n])] = true
			}
		}
		seen[fmt.Sprint("hold", c.placeHold(state.id, "").status)] = true
	}
	require.Len(t, seen, 6, "the walk must reach every kind of answer: %v", seen)
}
