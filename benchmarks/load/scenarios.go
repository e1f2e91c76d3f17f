package load

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"vidimus/api/wire"
	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/rig"
)

const (
	batchSize = 10
	known     = 200 // documents that replays, cached calls, downloads and lists go round
)

// Scenario is one kind of call.
type Scenario struct {
	Name   string
	Status int
	Rate   float64 // a second: a fixed figure, so that runs and machines compare
	Call   measure.Call
}

// Scenarios are all that a healthy site answers.
type Scenarios struct {
	Issue, Batch, Replay, Cached, Download, List, Token, Refused Scenario

	FileKB float64 // the mean size of a PDF
}

// issued is evidence that exists.
type issued struct {
	key, url string
	document []byte
}

// Prepare makes the clients and the evidence that the scenarios need, which also warms the site up.
func Prepare(ctx context.Context, site *rig.Site, document *documents.Varier) (Scenarios, error) {
	caller, callerErr := site.AddCaller(ctx, rig.Unlimited)
	spent, spentErr := site.AddCaller(ctx, 0)
	tokens, err := site.AddCaller(ctx, 0)
	if err := errors.Join(callerErr, spentErr, err); err != nil {
		return Scenarios{}, err
	}
	stock, bytes := make([]issued, known), int64(0)
	for i := range stock {
		stock[i] = issued{key: rand.Text(), document: document.Variation(rig.Fresh())}
		answer, err := caller.Issue(ctx, stock[i].key, stock[i].document)
		if err != nil {
			return Scenarios{}, err
		}
		stock[i].url, bytes = answer.Results[0].URL, bytes+answer.Results[0].Size
	}
	if answer, err := caller.Issue(ctx, rand.Text(), stock[0].document); err != nil || !answer.Results[0].Cached {
		return Scenarios{}, errors.Join(errors.New("a repeated document was not answered from the cache"), err)
	}
	pick := func() issued { return stock[rig.Fresh()%known] }

	return Scenarios{
		FileKB: float64(bytes) / known / 1000,
		Issue:  Scenario{"issue", http.StatusCreated, 200, caller.Issuing(ctx, document)},
		Batch: Scenario{"batch of 10", http.StatusCreated, 20, func() (int, error) {
			return caller.Post(ctx, wire.PathBatch, caller.Header(rand.Text()), document.Batch(-batchSize*rig.Fresh(), batchSize))
		}},
		Replay: Scenario{"replay", http.StatusCreated, 500, func() (int, error) {
			earlier := pick()
			return caller.Post(ctx, wire.PathEvidence, caller.Header(earlier.key), earlier.document)
		}},
		Cached: Scenario{"cached", http.StatusCreated, 500, func() (int, error) {
			return caller.Post(ctx, wire.PathEvidence, caller.Header(rand.Text()), pick().document)
		}},
		Download: Scenario{"download", http.StatusOK, 500, func() (int, error) { return caller.Get(ctx, pick().url) }},
		List:     Scenario{"list of 100", http.StatusOK, 200, func() (int, error) { return caller.Get(ctx, wire.PathEvidence) }},
		Token: Scenario{"token", http.StatusOK, 500, func() (int, error) {
			status, _, err := tokens.RequestToken(ctx)
			return status, err
		}},
		Refused: Scenario{"429", http.StatusTooManyRequests, 500, func() (int, error) {
			return spent.Post(ctx, wire.PathEvidence, spent.Header(rand.Text()), pick().document)
		}},
	}, nil
}
