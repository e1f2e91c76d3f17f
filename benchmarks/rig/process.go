package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"

	"vidimus/benchmarks/measure"
)

// Process is a server.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

// start returns once the server's log holds the text ready.
func (r *Rig) start(cmd *exec.Cmd, ready string) (*Process, error) {
	log, err := os.CreateTemp(r.Scratch, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // most are killed
		close(p.exited)
	}()
	for deadline := time.After(time.Minute); ; {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-p.exited:
			err = errors.New("ended at once")
		case <-deadline:
			err = errors.New("was not ready within a minute")
		}
		text, readErr := os.ReadFile(log.Name())
		if err = errors.Join(err, readErr); err != nil {
			p.Kill()
			return nil, fmt.Errorf("%s: %w\n%s", cmd, err, tail(text))
		}
		if bytes.Contains(text, []byte(ready)) {
			return p, nil
		}
	}
}

// Kill returns once the process has ended.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// CPU returns the time that it has used.
func (p *Process) CPU() (time.Duration, error) { return measure.CPU(p.cmd.Process.Pid) }

// MemoryMB returns its resident memory now, and at its highest.
func (p *Process) MemoryMB() (now, peak float64, err error) {
	status, err := processStatus(p.cmd.Process.Pid)
	return float64(status.VmRSS) / 1e6, float64(status.VmHWM) / 1e6, err
}

// HasRedis says whether Redis can be started.
func HasRedis() bool {
	_, err := exec.LookPath("redis-server")
	return err == nil
}

// StartRedis returns a Redis that keeps nothing on disk, and its URL.
func (r *Rig) StartRedis(ctx context.Context) (*Process, string, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, "", err
	}
	cmd := Command(ctx, nil, "redis-server", "--bind", "127.0.0.1", "--port", fmt.Sprint(address.Port), "--save", "", "--dir", r.Scratch)
	process, err := r.start(cmd, "eady to accept connections")
	return process, "redis://" + address.String(), err
}

func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}
