package load

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOperatorArithmetic(t *testing.T) {
	assert.Equal(t, 32.5, percentOfCore(60, 325))
	assert.Equal(t, 1.0, percentOfCore(600, 1))
	assert.Equal(t, 80.0, clientsHeld(600, 1005), "whole clients, within the headroom")
}
