package service_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"vidimus/internal/testenv"
	"vidimus/service"
	"vidimus/service/servicetest"
)

func TestAFrontNamesWhatItsRedisUserLacks(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t, slices.DeleteFunc(testenv.LeastUser(t), func(rule string) bool { return rule[0] == '&' })...)
	config := service.Config{Redis: testenv.AsLeastUser(redis.URL)}
	const cause = "ACL lacks &asynq:cancel &vidimus:*"
	assert.ErrorContains(t, startError(t, config), cause)

	redis.Kill()
	early := servicetest.Start(t, config)
	redis.Start()
	assert.ErrorContains(t, awaitFailure(early), cause)
}
