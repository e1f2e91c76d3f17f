package behaviour

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
	"vidimus/store"
)

// A model is the table of what each outcome spends and the table of keys, for one client, as plainly as they can be written.
type model struct {
	standardLimit, evidenceLimit, price int
	standard, evidence                  int // used in this window
	charged                             int
	keys                                map[string]*binding
	cache                               map[string]time.Time // when each reference was last completed
	workersFail                         bool
}

type binding struct {
	payload payload
	expires time.Time
	failed  bool
	charged int
	cached  bool
	ids     []string
}

// A payload is a valid body: one document with that reference, or with none, or a batch of documents with none.
type payload struct {
	reference string
	batch     int
}

// An expectation is what the model says of an answer.
type expectation struct {
	status           int
	code             wire.Code
	counter          string
	replayed, cached bool
	charged          int
}

var spentStandard = expectation{status: 429, code: "realtime_rate_limited", counter: "standard"}

func (m *model) call(now time.Time, key string, p payload, malformed bool) expectation {
	if m.standard >= m.standardLimit {
		return spentStandard
	}
	spentEvidence := expectation{status: 429, code: "realtime_rate_limited", counter: "evidence"}
	answered := func(e expectation) expectation {
		m.standard++
		return e
	}
	known := m.keys[key]
	if known != nil && !now.Before(known.expires) {
		known = nil
	}
	documents := max(1, p.batch)
	switch {
	case known == nil && m.evidence >= m.evidenceLimit:
		return spentEvidence
	case malformed:
		return answered(expectation{status: 400, code: "malformed_json"})
	case known != nil && known.payload != p:
		return answered(expectation{status: 409, code: "idempotency_conflict"})
	case known != nil && !known.failed:
		return answered(expectation{status: 201, replayed: true, cached: known.cached, charged: known.charged})
	case m.evidence >= m.evidenceLimit:
		return spentEvidence
	case documents > m.evidenceLimit:
		return answered(expectation{status: 422, code: "batch_exceeds_limit"})
	case m.evidence+documents > m.evidenceLimit:
		return spentEvidence
	}

	m.evidence += documents
	if known == nil {
		known = &binding{payload: p, cached: p.reference != "" && now.Sub(m.cache[p.reference]) < time.Hour}
		m.keys[key] = known
	}
	known.expires, known.failed = now.Add(30*24*time.Hour), m.workersFail && !known.cached
	if known.failed {
		return answered(expectation{status: 500, code: "evidence_failed"})
	}
	if !known.cached {
		m.cache[p.reference] = now
	}
	known.charged = m.price * documents
	m.charged += known.charged
	return answered(expectation{status: 201, cached: known.cached, charged: known.charged})
}

func observed(r *reply) (expectation, []string) {
	if r.status != 201 {
		problem := decode[wire.Problem](r)
		return expectation{status: r.status, code: problem.Code, counter: problem.Counter}, problem.IDs
	}
	answer := r.created()
	return expectation{status: 201, replayed: answer.Replayed, cached: answer.Results[0].Cached, charged: int(answer.Charged)}, ids(answer.Results)
}

func TestTheServiceAgreesWithTheModel(t *testing.T) { everywhere(t, nil, randomSequences) }

func randomSequences(t testing.TB, w *world) {
	seen := map[string]bool{}
	for seed := range uint64(5) {
		walk := &walk{caller: w.client(t), random: rand.New(rand.NewPCG(seed, 0)), seen: seen,
			model: model{keys: map[string]*binding{}, cache: map[string]time.Time{}}}
		walk.changeLimits()
		for step := range 200 {
			walk.place = fmt.Sprintf("seed %d, step %d", seed, step)
			walk.step()
		}
	}
	require.Len(t, seen, 10, "the walks must reach every kind of answer: %v", seen)
}

// A walk does the same random things to the service and to the model.
type walk struct {
	*caller
	model  model
	random *rand.Rand
	place  string
	seen   map[string]bool
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (k *walk) step() {
	switch n := k.random.IntN(100); {
	case n < 70:
		k.call()
	case n < 78:
		k.readUsage()
	case n < 90:
		k.passTime()
	case n < 95:
		k.changeLimits()
	default:
		k.model.workersFail = k.random.IntN(3) == 0
		k.jobs().failing.Store(k.model.workersFail)
	}
}

func (k *walk) call() {
	key := fmt.Sprint("key ", k.random.IntN(25))
	p := pick(k.random, payload{}, payload{reference: "a"}, payload{reference: "a"}, payload{reference: "b"}, payload{batch: 1}, payload{batch: 3})
	if known := k.model.keys[key]; known != nil && k.random.IntN(3) > 0 {
		p = known.payload
	}
	malformed := k.random.IntN(12) == 0
	want := k.model.call(k.w.now(), key, p, malformed)

	var r *reply
	switch {
	case malformed:
		r = k.issue(key, "{")
	case p.batch > 0:
		r = k.batch(key, slices.Repeat([]string{plain}, p.batch))
	case p.reference != "":
		r = k.issue(key, referenced(p.reference))
	default:
		r = k.issue(key, plain)
	}
	got, ids := observed(r)
	require.Equal(k.t, want, got, k.place)
	k.checkCounters(r)
	if known := k.model.keys[key]; ids != nil && known.ids == nil {
		known.ids = ids
	} else if ids != nil {
		require.Equal(k.t, known.ids, ids, k.place)
	}
	got.charged = 0
	k.seen[fmt.Sprint(got)] = true
}

func (k *walk) checkCounters(r *reply) {
	m := &k.model
	require.Regexp(k.t, fmt.Sprintf(`^"standard";r=%d;t=\d+, "evidence";r=%d;t=\d+$`,
		max(0, m.standardLimit-m.standard), max(0, m.evidenceLimit-m.evidence)), r.header.Get("RateLimit"), k.place)
}

func (k *walk) readUsage() {
	r := k.get(wire.PathUsage)
	if k.model.standard >= k.model.standardLimit {
		r.limited("standard")
		return
	}
	k.model.standard++
	require.EqualValues(k.t, k.model.charged, decode[wire.Usage](r.is(200)).Charged, k.place)
	k.checkCounters(r)
}

func (k *walk) passTime() {
	before := k.w.now()
	k.w.pass(k.t, pick(k.random, time.Second, 25*time.Second, time.Minute, time.Minute, 35*time.Minute, 16*24*time.Hour))
	if k.w.now().Truncate(time.Minute).After(before) {
		k.model.standard, k.model.evidence = 0, 0
	}
	k.logIn()
}

func (k *walk) changeLimits() {
	m := &k.model
	m.standardLimit, m.evidenceLimit, m.price = pick(k.random, 4, 12, 50), pick(k.random, 2, 5, 12), pick(k.random, 0, 1, 5)
	k.set(store.Settings{Standard: &m.standardLimit, Evidence: &m.evidenceLimit, Price: new(int64(m.price))})
}
