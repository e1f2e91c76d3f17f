package testenv

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// PostgresServer is a real PostgreSQL on loopback.
type PostgresServer struct {
	*Process
	Addr string // host:port
	URL  string // of an empty database
}

// Postgres starts a server for this test alone, which takes a second or two. A test that does not kill or pause it
// should use [Database]. What was committed survives Kill.
func Postgres(t testing.TB) *PostgresServer {
	t.Helper()
	process := newProcess(t)
	t.Cleanup(process.remove)
	return startPostgres(t, process)
}

var shared struct {
	sync.Mutex
	server    *PostgresServer
	databases int
}

// Database returns the URL of a new, empty database on a server that all tests of this process share.
func Database(t testing.TB) string {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		shared.server = startPostgres(t, newProcess(t)) // its watchdog removes it when the process ends
	}
	shared.databases++
	name, admin := fmt.Sprintf("test%d", shared.databases), shared.server.URL
	require.NoError(t, execSQL(admin, "CREATE DATABASE "+name))
	return postgresURL(shared.server.Addr, name)
}

func startPostgres(t testing.TB, process *Process) *PostgresServer {
	t.Helper()
	initdb, postgres := Program(t, "initdb"), Program(t, "postgres")
	runUnprivileged(t, process)
	output, err := process.prepare(initdb, "--pgdata=data", "--username=vidimus", "--auth=trust",
		"--encoding=UTF8", "--no-locale", "--no-sync").CombinedOutput()
	require.NoError(t, err, "%s", output)

	port := FreePort(t)
	addr := "127.0.0.1:" + port
	server := &PostgresServer{Process: process, Addr: addr, URL: postgresURL(addr, "postgres")}
	// Without fsync a commit still survives the death of every process, only not the machine's.
	process.command = []string{postgres, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "",
		"-c", "fsync=off", "-c", "max_connections=300", "-c", "dynamic_shared_memory_type=mmap"}
	process.ready = func() error { return execSQL(server.URL, "SELECT 1") }
	process.Start()
	return server
}

// RestartAsStandby brings the server back as one that only reads, until pg_promote() is called on it.
func (s *PostgresServer) RestartAsStandby() {
	s.Kill()
	require.NoError(s.t, os.WriteFile(filepath.Join(s.Dir, "data", "standby.signal"), nil, 0o666))
	s.Start()
}

// PgBouncer puts a pooler in that mode in front of a database, and returns the URL that leads through it.
func PgBouncer(t testing.TB, database, mode string) string {
	t.Helper()
	program, port, process := Program(t, "pgbouncer"), FreePort(t), newProcess(t)
	t.Cleanup(process.remove)
	runUnprivileged(t, process)
	target, err := pgx.ParseConfig(database)
	require.NoError(t, err)
	settings := fmt.Sprintf("[databases]\npooled = host=%s port=%d dbname=%s user=%s\n"+
		"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\npool_mode = %s\n",
		target.Host, target.Port, target.Database, target.User, port, mode)
	require.NoError(t, os.WriteFile(filepath.Join(process.Dir, "pgbouncer.ini"), []byte(settings), 0o644))
	url := postgresURL("127.0.0.1:"+port, "pooled")
	process.command, process.ready = []string{program, "pgbouncer.ini"}, func() error { return execSQL(url, "SELECT 1") }
	process.Start()
	return url
}

// runUnprivileged is for the servers that refuse to run as root.
func runUnprivileged(t testing.TB, process *Process) {
	if os.Geteuid() == 0 {
		process.user = nobody(t)
		require.NoError(t, os.Chown(process.Dir, int(process.user.Uid), int(process.user.Gid)))
	}
}

func postgresURL(addr, database string) string {
	return "postgres://vidimus@" + addr + "/" + database + "?sslmode=disable"
}

func execSQL(url, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func nobody(t testing.TB) *syscall.Credential {
	t.Helper()
	account, err := user.Lookup("nobody")
	require.NoError(t, err)
	uid, err := strconv.Atoi(account.Uid)
	require.NoError(t, err)
	gid, err := strconv.Atoi(account.Gid)
	require.NoError(t, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
