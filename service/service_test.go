package service_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/service/servicetest"
)

func TestWithoutRedisADatabaseHasOneLivingFront(t *testing.T) {
	config := service.Config{
		Listen: "127.0.0.1:0", Database: testenv.Database(t), Runner: servicetest.Runner(t, t.TempDir()),
		Log: slog.New(slog.DiscardHandler),
	}
	first := servicetest.Start(t, config)
	_, err := service.Start(t.Context(), config)
	require.ErrorContains(t, err, "give every front the same --redis")

	_, err = first.Store.Beat(t.Context(), "a front that was killed")
	require.NoError(t, err)
	require.NoError(t, first.Stop())
	servicetest.Start(t, config)
}
