package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// RedisSentinel starts a master, a replica and a sentinel that promotes the replica soon after the master is killed.
func RedisSentinel(t testing.TB) (url string, master *RedisServer) {
	t.Helper()
	master = Redis(t, "--repl-diskless-sync-delay", "0")
	host, port, _ := strings.Cut(master.Addr, ":")
	replica := Redis(t, "--replicaof", host, port)
	waitForText(t, replica.Client(), "master_link_status:up", "INFO", "replication")

	config := filepath.Join(t.TempDir(), "sentinel.conf")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, `
sentinel monitor main %s %s 1
sentinel down-after-milliseconds main 1000
sentinel failover-timeout main 2000
`, host, port), 0o600))
	sentinel := startRedis(t, []string{config, "--sentinel"}, nil)
	client := redis.NewClient(&redis.Options{Addr: sentinel.Addr, Protocol: 2})
	defer client.Close()
	waitForText(t, client, "master-link-status ok", "SENTINEL", "REPLICAS", "main")
	return "redis+sentinel://" + sentinel.Addr + "/main", master
}

// RedisCluster starts three masters that share the slots. A new cluster takes two seconds to come up.
func RedisCluster(t testing.TB, flags ...string) (url string, nodes []*RedisServer) {
	t.Helper()
	const size, slots = 3, 16384
	var addrs, buses []string
	for i := range size {
		bus := FreePort(t)
		node := Redis(t, append([]string{"--cluster-enabled", "yes", "--cluster-port", bus}, flags...)...)
		client := node.Client()
		require.NoError(t, client.ClusterAddSlotsRange(t.Context(), i*slots/size, (i+1)*slots/size-1).Err())
		for j, addr := range addrs {
			host, port, _ := strings.Cut(addr, ":")
			require.NoError(t, client.Do(t.Context(), "CLUSTER", "MEET", host, port, buses[j]).Err())
		}
		nodes, addrs, buses = append(nodes, node), append(addrs, node.Addr), append(buses, bus)
	}
	for _, node := range nodes {
		waitForText(t, node.Client(), "cluster_state:ok", "CLUSTER", "INFO")
	}
	return "redis+cluster://" + strings.Join(addrs, ","), nodes
}

func waitForText(t testing.TB, client *redis.Client, text string, command ...any) {
	t.Helper()
	require.Eventually(t, func() bool {
		return strings.Contains(fmt.Sprint(client.Do(t.Context(), command...).Val()), text)
	}, time.Minute, 20*time.Millisecond, "%v never showed %q", command, text)
}
