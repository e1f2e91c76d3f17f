package testenv

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// LeastUser returns the flags that give a Redis the user of the manual's "The least ACL", with the additions for those
// set-ups: "cluster" or "database number". The default user stays, for looking into the server.
func LeastUser(t testing.TB, setUps ...string) []string {
	t.Helper()
	manual, err := os.ReadFile(filepath.Join(Root(t), "docs", "scaling.md"))
	require.NoError(t, err)
	find := func(pattern string) []string {
		found := regexp.MustCompile("(?m)" + pattern).FindSubmatch(manual)
		require.NotNil(t, found, pattern)
		return strings.Fields(strings.ReplaceAll(string(found[1]), `\|`, "|"))
	}
	flags := append([]string{"--user"}, find(`^user (vidimus .*)$`)...)
	for _, setUp := range setUps {
		flags = append(flags, find(`^\| A `+setUp+" \\| `(.*?)`")...)
	}
	return flags
}

// AsLeastUser adds the credentials of [LeastUser] to a URL.
func AsLeastUser(url string) string { return strings.Replace(url, "://", "://vidimus:PASSWORD@", 1) }

// Denials returns the commands, keys and channels that an ACL has refused since the server started.
func (s *RedisServer) Denials() (denied []string) {
	s.t.Helper()
	entries, err := s.Client().ACLLog(context.Background(), 100).Result() // a test's own context has ended in its clean-up
	require.NoError(s.t, err)
	for _, entry := range entries {
		denied = append(denied, entry.Object)
	}
	return denied
}
