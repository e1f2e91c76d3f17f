package clientconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/clientconfig"
	"vidimus/store"
)

func TestSettingsAreStoredInOneSpelling(t *testing.T) {
	got, err := clientconfig.Normalize(store.Settings{DisplayName: new(" Shop "), Color: new(" 1F4"), WebhookURL: new(""), Price: new(int64(0))})
	require.NoError(t, err)
	assert.Equal(t, store.Settings{DisplayName: new("Shop"), Color: new("#11ff44"), WebhookURL: new(""), Price: new(int64(0))}, got)
}

func TestAnErrorNamesItsField(t *testing.T) {
	for field, settings := range map[string]store.Settings{
		"standard":     {Standard: new(-1)},
		"evidence":     {Evidence: new(1_000_000_001)},
		"price":        {Price: new(int64(-1))},
		"webhook":      {WebhookURL: new("ftp://example.com")},
		"display_name": {DisplayName: new(strings.Repeat("é", 101))},
		"color":        {Color: new("#12345")},
		"logo":         {Logo: new([]byte("<svg/>"))},
	} {
		_, err := clientconfig.Normalize(settings)
		var invalid *clientconfig.FieldError
		require.ErrorAs(t, err, &invalid, field)
		assert.Equal(t, field, invalid.Field)
	}
	for _, name := range []string{"", " shop", "two\nlines", "\xff"} {
		assert.Error(t, clientconfig.CheckName(name), name)
	}
}
