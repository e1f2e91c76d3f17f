package tsa

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPasswordIsNeverTakenForPartOfTheHost(t *testing.T) {
	for _, password := range []string{"4711/x", "4711?x", "4711#x", "x@4711/y"} {
		_, err := New([]string{"https://user:" + password + "@tsa.example.com/"}, "")
		require.ErrorContains(t, err, "%2F", password)
		require.NotContains(t, err.Error(), "4711")
	}
	_, err := New([]string{"https://me@example.com:4711%2Fx@tsa.example.com/a%40b?c=%40"}, "")
	require.NoError(t, err)
}
