package redisconn

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/internal/testenv"
)

func TestEachMissingRuleOfTheManualsACLIsNamed(t *testing.T) {
	t.Parallel()
	single := testenv.Redis(t)
	cluster, nodes := testenv.RedisCluster(t)
	for _, c := range []struct {
		setUp, url string
		servers    []*testenv.RedisServer
	}{{"database number", single.URL + "/1", []*testenv.RedisServer{single}}, {"cluster", cluster, nodes}} {
		rules := testenv.LeastUser(t, c.setUp)[2:]
		without := func(dropped ...string) error {
			kept := slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return slices.Contains(dropped, rule) })
			for _, server := range c.servers {
				require.NoError(t, server.Client().ACLSetUser(t.Context(), "vidimus", append([]string{"reset"}, kept...)...).Err())
			}
			return connects(t, testenv.AsLeastUser(c.url))
		}
		require.NoError(t, without(), c.setUp)
		for _, server := range c.servers {
			assert.Empty(t, server.Denials())
		}
		assert.Zero(t, single.Client().Info(t.Context(), "keyspace").Val()[len("# Keyspace\r\n"):], "the probe leaves nothing")

		const lacks = "the Redis URL is for a user whose ACL lacks "
		for _, rule := range rules {
			if strings.ContainsAny(rule[:1], "+~&") {
				assert.EqualError(t, without(rule), lacks+rule, c.setUp)
			}
		}
		err := without("&vidimus:*", "&asynq:cancel", "+time", "~asynq:*")
		assert.EqualError(t, err, lacks+"&asynq:cancel &vidimus:* +time ~asynq:*", c.setUp)
		assert.ErrorIs(t, err, ErrURL)
	}
}

func TestPasswordFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	url := "redis://app@redis.example?password_file=" + file
	_, err := parse(url)
	assert.ErrorContains(t, err, "password_file that cannot be read")
	for _, saved := range []string{"p/s @s", "p/s @s\n", "\ufeffp/s @s\r\n"} {
		require.NoError(t, os.WriteFile(file, []byte(saved), 0o600))
		options, err := parse(url)
		require.NoError(t, err)
		assert.Equal(t, "p/s @s", options.Password)
	}
	_, err = parse("redis://:other@redis.example?password_file=" + file)
	assert.ErrorContains(t, err, "both")
	require.NoError(t, os.WriteFile(file, []byte("\n"), 0o600))
	_, err = parse(url)
	assert.ErrorContains(t, err, "empty")
}
