package api

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"vidimus/store"
)

func TestAnExportMayHave250000Entries(t *testing.T) {
	assert.NoError(t, checkExportSize(store.Span{First: 11, Last: 250_010}))
	problem := problemFor(checkExportSize(store.Span{First: 11, Last: 250_011}))
	assert.Equal(t, http.StatusUnprocessableEntity, problem.code.Kind().Status)
	assert.Contains(t, problem.detail, "has 250001 entries")
	assert.Contains(t, problem.detail, "shorter periods")
}
