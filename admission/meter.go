package admission

import (
	"context"
	"fmt"

	"vidimus/quota"
)

// Meter is one request's account at the counters: what it has spent, and where its caller stands after that.
// Its errors are refusals.
type Meter struct {
	quota.Decision

	counters quota.Counters
	subject  string
	spent    []quota.Demand
}

// ClientDemands asks for a standard unit, and an evidence unit for each document.
func ClientDemands(standardLimit, evidenceLimit, documents int) []quota.Demand {
	return []quota.Demand{
		{Counter: quota.Standard, Limit: standardLimit, Cost: 1},
		{Counter: quota.Evidence, Limit: evidenceLimit, Cost: documents},
	}
}

// Peek says whether Spend would pass.
func (m *Meter) Peek(ctx context.Context, counters quota.Counters, subject string, demands ...quota.Demand) error {
	return m.note(counters.Peek(ctx, subject, demands...))
}

// Spend takes every demand or none. It counts a caller that has hung up like any other.
func (m *Meter) Spend(ctx context.Context, counters quota.Counters, subject string, demands ...quota.Demand) error {
	err := m.note(counters.Spend(context.WithoutCancel(ctx), subject, demands...))
	if err == nil {
		m.counters, m.subject, m.spent = counters, subject, demands
	}
	return err
}

// Spent reports whether the request has spent anything, and was not refunded.
func (m *Meter) Spent() bool { return m.spent != nil }

// Refund gives back what Spend took. If the counters do not answer, the end of the window does.
func (m *Meter) Refund(ctx context.Context) {
	if !m.Spent() || m.counters.Refund(context.WithoutCancel(ctx), m.subject, m.Window, m.spent...) != nil {
		return
	}
	for i, demand := range m.spent {
		m.Standings[i].Remaining += demand.Cost
	}
	m.spent = nil
}

func (m *Meter) note(decision quota.Decision, err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCountersUnavailable, err)
	}
	if m.Decision = decision; decision.Refused != "" {
		return &RateLimitError{decision}
	}
	return nil
}
