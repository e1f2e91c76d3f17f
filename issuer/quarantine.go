package issuer

import (
	"cmp"
	"errors"
	"fmt"

	"vidimus/worker"
)

// A call fails at the third crash that it is part of.
const maxCrashes = 3

var errKeepsCrashing = errors.New("it was under way in three crashes")

// quarantineIfSuspect makes calls that were part of two crashes run one at a time until they are settled. A crash takes
// its neighbours with it, and this way the third fails only the call that causes them.
func (i *Issuer) quarantineIfSuspect(t *task) (err error) {
	// Where workers run in this process their crash ends it, and only the store can remember who was running.
	killedFronts := i.config.InProcess && t.call.Takeovers >= maxCrashes-1
	if killedFronts && t.call.Quarantined {
		return errKeepsCrashing
	}
	if t.quarantine != nil || !killedFronts && t.crashes < maxCrashes-1 {
		return nil
	}
	t.quarantine, err = i.quarantine.Acquire(i.life, t.client.ID, 1)
	if err = cmp.Or(err, i.life.Err()); err != nil || !killedFronts {
		return err
	}
	return i.retry(t, func() error { return i.config.Store.Quarantine(i.life, &t.call) })
}

// noteCrash makes err permanent if it tells of the task's third crash.
func (t *task) noteCrash(err error) error {
	if errors.Is(err, worker.ErrCrashed) {
		if t.crashes++; t.crashes == maxCrashes {
			return fmt.Errorf("%w: %w", errKeepsCrashing, err)
		}
	}
	return err
}
