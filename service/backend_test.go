package service_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/service/servicetest"
)

func startError(t *testing.T, config service.Config) error {
	config.Listen, config.DataDir, config.Log = "127.0.0.1:0", t.TempDir(), slog.New(slog.DiscardHandler)
	front, err := service.Start(t.Context(), config)
	if err == nil {
		require.NoError(t, front.Stop())
	}
	return err
}

func awaitFailure(front *service.Service) error {
	select {
	case err := <-front.Failed():
		return err
	case <-time.After(time.Minute):
		return nil
	}
}

func TestARedisDatabaseServesOneInstallation(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	ours := service.Config{Redis: redis.URL, Database: testenv.Database(t)}
	theirs := service.Config{Redis: redis.URL, Database: testenv.Database(t)}
	first := servicetest.Start(t, ours)
	require.NoError(t, startError(t, ours))
	require.NoError(t, startError(t, service.Config{Redis: redis.URL + "/1"}))

	redis.Wipe()
	assert.ErrorContains(t, startError(t, theirs), "another installation")
	assert.ErrorContains(t, startError(t, service.Config{Redis: redis.URL}), "another installation")

	redis.Kill()
	late := servicetest.Start(t, theirs)
	redis.Start()
	assert.ErrorContains(t, awaitFailure(late), "another installation")
	require.NoError(t, late.Stop())
	assert.Empty(t, first.Failed())

	require.NoError(t, first.Stop())
	assert.NoError(t, startError(t, theirs), "an installation that has gone blocks nobody")
}

func TestFrontsHaveTheSameSettingsAndRedis(t *testing.T) {
	t.Parallel()
	config := service.Config{Redis: testenv.Redis(t).URL, Database: testenv.Database(t), PublicURL: "https://example.com"}
	first := servicetest.Start(t, config)
	for _, slip := range []func(*service.Config){
		func(c *service.Config) { c.PublicURL = "" },
		func(c *service.Config) { c.KeyLife = time.Minute },
		func(c *service.Config) { c.CacheLife = time.Minute },
	} {
		other := config
		slip(&other)
		assert.ErrorContains(t, startError(t, other), "another front is serving with --public-url 'https://example.com'")
	}
	second := servicetest.Start(t, config)
	config.Redis += "/1"
	assert.ErrorContains(t, awaitFailure(servicetest.Start(t, config)), "the same --redis")
	assert.Empty(t, first.Failed())
	assert.Empty(t, second.Failed())
}
