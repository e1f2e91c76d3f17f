package issuer

import (
	"context"
	"fmt"

	"vidimus/quota"
)

// counting is Peek or Spend.
type counting func(ctx context.Context, subject string, demands ...quota.Demand) (quota.Decision, error)

// count asks for one standard unit and an evidence unit for each document, in one step.
func (a *attempt) count(ctx context.Context, ask counting, documents int) error {
	decision, err := ask(ctx, a.Client.ID, a.demands(documents)...)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCountersAway, err)
	}
	a.answer.Quota = decision
	if decision.Refused != "" {
		return ErrRateLimited
	}
	return nil
}

// refund undoes the spending of a call that the record then did not accept.
func (a *attempt) refund(ctx context.Context, documents int) {
	demands := a.demands(documents)
	if err := a.config.Counters.Refund(ctx, a.Client.ID, a.answer.Quota.Window, demands...); err != nil {
		a.config.Log.Warn("cannot refund a refused call", "request_id", a.RequestID, "error", err)
		return
	}
	for n := range a.answer.Quota.Standings {
		a.answer.Quota.Standings[n].Remaining += demands[n].Cost
	}
}

func (a *attempt) demands(documents int) []quota.Demand {
	return []quota.Demand{
		{Counter: quota.Standard, Limit: a.Client.Standard, Cost: 1},
		{Counter: quota.Evidence, Limit: a.Client.Evidence, Cost: documents},
	}
}
