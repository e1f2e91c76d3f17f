package issuer

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/admission"
	"vidimus/worker"
)

func (f *fixture) preview(ctx context.Context, front *Issuer) error {
	_, err := front.Preview(ctx, f.call("", `{"title": "Draft"}`), func(Answer) { f.t.Error("a preview was delivered") })
	return err
}

func TestAPreviewsJobIsCancelledWithIt(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start()
		defer f.runner.hold()()
		ctx, hangUp := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- f.preview(ctx, front) }()
		synctest.Wait()
		require.EqualValues(t, 1, f.runner.runs.Load())
		assert.Equal(t, 1, front.Backlog().Documents)

		hangUp()
		assert.ErrorIs(t, <-ended, context.Canceled)
		assert.Zero(t, front.Backlog())
		assert.Equal(t, [2]int{1, 1}, f.spent())
	})
}

func TestAPreviewWhoseJobIsLostSpendsNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		front := f.start()
		f.runner.fail(errors.New("the job was lost"))
		assert.ErrorIs(t, f.preview(t.Context(), front), admission.ErrUnavailable)
		assert.Zero(t, f.spent())

		f.runner.fail(worker.ErrCrashed)
		assert.ErrorIs(t, f.preview(t.Context(), front), ErrFailed)
		assert.Equal(t, [2]int{1, 1}, f.spent())
		assert.EqualValues(t, 2, f.runner.runs.Load())
	})
}

// The scripted runner, like a worker of an older version, seals whatever it is sent.
func TestASealedPreviewIsNeverDelivered(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		err := f.preview(t.Context(), f.start())
		assert.ErrorIs(t, err, admission.ErrUnavailable)
		assert.ErrorContains(t, err, "older version")
	})
}
