package testenv

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// RedisServer is a real Redis on loopback.
type RedisServer struct {
	*Process
	Addr string // host:port
	URL  string
}

// Redis starts a server for this test alone; that takes about 20 ms. It keeps nothing on disk, so Kill also wipes it,
// unless the further flags for redis-server say otherwise: "--appendonly", "yes".
func Redis(t testing.TB, flags ...string) *RedisServer {
	t.Helper()
	return startRedis(t, nil, flags)
}

func startRedis(t testing.TB, leading, flags []string) *RedisServer {
	t.Helper()
	port := FreePort(t)
	addr := "127.0.0.1:" + port
	command := append([]string{Program(t, "redis-server")}, leading...)
	command = append(command, "--bind", "127.0.0.1", "--port", port, "--save", "")
	process := Serve(t, func() error { return pingRedis(addr) }, append(command, flags...)...)
	return &RedisServer{Process: process, Addr: addr, URL: "redis://" + addr}
}

// pingRedis needs no password: being asked for one also shows that the server is up.
func pingRedis(addr string) error {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(5 * time.Second)); err != nil {
		return err
	}
	if _, err := io.WriteString(conn, "PING\r\n"); err != nil {
		return err
	}
	answer, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil && strings.HasPrefix(answer, "-LOADING") {
		return fmt.Errorf("answered %q", answer)
	}
	return err
}

// Client returns a plain connection for looking into the server. It is closed when the test ends.
func (s *RedisServer) Client() *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: s.Addr})
	s.t.Cleanup(func() { client.Close() })
	return client
}

// Wipe removes every key and script from the running server. Connections stay open.
func (s *RedisServer) Wipe() {
	s.t.Helper()
	client := s.Client()
	require.NoError(s.t, client.FlushAll(s.t.Context()).Err())
	require.NoError(s.t, client.ScriptFlush(s.t.Context()).Err())
}

// AwaitMinute returns once the clock's minute has at least that long to run. Counters in Redis follow the real clock,
// so a test that needs one window calls this first.
func AwaitMinute(need time.Duration) {
	if left := time.Until(time.Now().Truncate(time.Minute).Add(time.Minute)); left < need {
		time.Sleep(left + 10*time.Millisecond)
	}
}
