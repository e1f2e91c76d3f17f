package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryKindGivesItsCausesAndWhatToDo(t *testing.T) {
	for _, kind := range Kinds {
		assert.NotEmpty(t, kind.Causes, kind.Code)
		for _, cause := range kind.Causes {
			assert.NotEmpty(t, cause.Why, kind.Code)
			assert.NotEmpty(t, cause.Remedy, kind.Code)
		}
	}
}
