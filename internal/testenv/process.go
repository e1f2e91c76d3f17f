package testenv

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is a server that a test can kill, pause and start again. Its methods are for one goroutine at a time.
type Process struct {
	// Dir is the server's own folder, where it runs and keeps its log.
	Dir string

	t        testing.TB
	command  []string
	user     *syscall.Credential
	ready    func() error
	watchdog *exec.Cmd
	report   io.WriteCloser
	running  *os.Process
	exited   chan struct{}
	exitErr  error // set before exited is closed
}

// watchdogScript reads the server's current pid until the test process ends, however it ends, and then removes
// the server and its folder. A killed PostgreSQL also leaves the shared memory named in its pid file.
const watchdogScript = `
while read -r line; do pid=$line; done
[ -z "$pid" ] || { kill -STOP "$pid"; kill -KILL $(pgrep -P "$pid") "$pid"; }
[ ! -f "$1/data/postmaster.pid" ] || ipcrm -m "$(awk 'NR == 7 {print $2}' "$1/data/postmaster.pid")"
rm -rf "$1"`

// Serve runs a command until the test ends. It returns once ready reports no error.
func Serve(t testing.TB, ready func() error, command ...string) *Process {
	t.Helper()
	p := newProcess(t)
	t.Cleanup(p.remove)
	p.command, p.ready = command, ready
	p.Start()
	return p
}

func newProcess(t testing.TB) *Process {
	t.Helper()
	Program(t, "pgrep")
	dir, err := os.MkdirTemp("", "vidimus-server-")
	require.NoError(t, err)
	p := &Process{Dir: dir, t: t, watchdog: exec.Command("sh", "-c", watchdogScript, "watchdog", dir)}
	p.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of Ctrl-C
	p.report, err = p.watchdog.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, p.watchdog.Start())
	return p
}

// Start starts a killed server again, on the same port and folder, and waits until it is ready.
func (p *Process) Start() {
	p.t.Helper()
	require.Nil(p.t, p.running, "the server is already running")
	p.launch()
	deadline := time.Now().Add(time.Minute)
	for launches := 1; ; {
		err := p.ready()
		if err == nil {
			return
		}
		if time.Now().After(deadline) || launches > 10 {
			p.t.Fatalf("%s did not start: %v\n%s", p.command[0], err, p.Log())
		}
		select {
		case <-p.exited: // what was just killed may still hold a port or a lock
			time.Sleep(200 * time.Millisecond)
			p.launch()
			launches++
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (p *Process) launch() {
	log, err := os.OpenFile(filepath.Join(p.Dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(p.t, err)
	defer log.Close()
	cmd := p.prepare(p.command...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(p.t, cmd.Start())
	fmt.Fprintln(p.report, cmd.Process.Pid)
	exited := make(chan struct{})
	p.running, p.exited = cmd.Process, exited
	go func() {
		p.exitErr = cmd.Wait()
		fmt.Fprintln(p.report)
		close(exited)
	}()
}

func (p *Process) prepare(command ...string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = p.Dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.user}
	return cmd
}

// Kill ends the server and its children with SIGKILL. It does nothing to a server that is already dead.
func (p *Process) Kill() {
	if p.running != nil {
		p.Pause() // so that it starts no more children
		p.signalAll(syscall.SIGKILL)
		p.Wait()
	}
}

// Pause freezes the server: connections to it stay open, and nothing answers.
func (p *Process) Pause() { p.signalAll(syscall.SIGSTOP) }

// Resume undoes Pause.
func (p *Process) Resume() { p.signalAll(syscall.SIGCONT) }

// Signal sends a signal to the server's main process.
func (p *Process) Signal(signal syscall.Signal) { require.NoError(p.t, p.running.Signal(signal)) }

// Wait returns once the server has ended.
func (p *Process) Wait() {
	<-p.exited
	p.running = nil
}

// RequireRunning fails the test if the server has ended, and says how.
func (p *Process) RequireRunning() {
	p.t.Helper()
	select {
	case <-p.exited:
		log := p.Log()
		p.t.Fatalf("%v has ended: %v\n%s", p.command, p.exitErr, log[max(0, len(log)-2000):])
	default:
	}
}

// Log returns all that the server has printed.
func (p *Process) Log() string {
	log, err := os.ReadFile(filepath.Join(p.Dir, "log"))
	require.NoError(p.t, err)
	return string(log)
}

// signalAll finds children by their parent, since PostgreSQL gives each a process group of its own.
func (p *Process) signalAll(signal syscall.Signal) {
	if signal != syscall.SIGKILL && p.running.Signal(signal) != nil {
		return // it has ended by itself
	}
	children, _ := exec.Command("pgrep", "-P", strconv.Itoa(p.running.Pid)).Output() // fails when there is none
	for child := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(pid, signal) // it may just have ended
		}
	}
	if signal == syscall.SIGKILL {
		_ = p.running.Kill() // last, or its children would have lost their parent
	}
}

func (p *Process) remove() {
	p.Kill()
	p.report.Close()
	require.NoError(p.t, p.watchdog.Wait())
}

// FreePort returns a loopback port that nothing listens on. It lies below the range from which the system gives
// ports to outgoing connections, so that it is still free when a killed server starts again.
func FreePort(t testing.TB) string {
	t.Helper()
	for range 100 {
		port := strconv.Itoa(10000 + rand.IntN(22000))
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			require.NoError(t, listener.Close())
			return port
		}
	}
	t.Fatal("found no free port")
	return ""
}
