package rig

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"vidimus/benchmarks/measure"
)

// Setup describes a site. The zero value is `vidimus serve` as it comes.
type Setup struct {
	Workers       int      // processes of one core each, behind Redis
	WorkerCommand []string // instead of `vidimus worker`, with its --redis and --data
	Cores         Cores    // of the front
	Flags         []string // for the front
}

func (s Setup) String() string {
	switch s.Workers {
	case 0:
		return "embedded"
	case 1:
		return "1 worker"
	}
	return fmt.Sprint(s.Workers, " workers")
}

// Site is a front on SQLite, with its Redis and workers if it has any.
type Site struct {
	URL, Data string
	Front     *Process

	rig                  *Rig
	metricsURL, redisURL string
	redis                *Process
	workers              []*Process
}

// Start returns once the site takes calls. Close it after use.
func (r *Rig) Start(ctx context.Context, setup Setup) (*Site, error) {
	s := &Site{rig: r}
	if err := s.start(ctx, setup); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Site) start(ctx context.Context, setup Setup) (err error) {
	if s.Data, err = s.rig.Folder(); err != nil {
		return err
	}
	flags := setup.Flags
	if setup.Workers > 0 {
		if _, err := s.rig.Vidimus(ctx, nil, "keygen", "--data", s.Data); err != nil {
			return err
		}
		if s.redis, s.redisURL, err = s.rig.StartRedis(ctx); err != nil {
			return err
		}
		if err := s.startWorkers(ctx, setup); err != nil {
			return err
		}
		flags = append(flags, "--workers", "0", "--redis", s.redisURL)
	}
	address, addressErr := freeAddress()
	metrics, err := freeAddress()
	if err := errors.Join(addressErr, err); err != nil {
		return err
	}
	s.URL, s.metricsURL = "http://"+address.String(), "http://"+metrics.String()+"/metrics"
	// The callers stand for many addresses behind a proxy. One address would be held to its own limits.
	flags = append([]string{
		"serve", "--data", s.Data, "--listen", address.String(), "--metrics-listen", metrics.String(), "--trusted-proxy", "127.0.0.1",
	}, flags...)
	s.Front, err = s.rig.start(Command(ctx, setup.Cores, s.rig.Binary, flags...), "Vidimus is ready")
	return err
}

func (s *Site) startWorkers(ctx context.Context, setup Setup) error {
	command := setup.WorkerCommand
	if command == nil {
		command = []string{s.rig.Binary, "worker"}
	}
	for range setup.Workers {
		cmd := Command(ctx, nil, command[0], slices.Concat(command[1:], []string{"--redis", s.redisURL, "--data", s.Data})...)
		cmd.Env = append(cmd.Env, "GOMAXPROCS=1")
		worker, err := s.rig.start(cmd, "worker connected")
		if err != nil {
			return err
		}
		s.workers = append(s.workers, worker)
	}
	return nil
}

// KillWorkers returns once the front has noticed.
func (s *Site) KillWorkers(ctx context.Context) error {
	for _, worker := range s.workers {
		worker.Kill()
	}
	s.workers = nil
	return s.AwaitNoCapacity(ctx)
}

// AwaitNoCapacity returns once the front knows that nothing can seal.
func (s *Site) AwaitNoCapacity(ctx context.Context) error {
	for range 600 {
		if capacity, err := s.Metric(ctx, "vidimus_worker_capacity"); err != nil || capacity == 0 {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return errors.New("the front still counts on its workers after a minute")
}

// Metric returns one of the front's that has no labels.
func (s *Site) Metric(ctx context.Context, name string) (float64, error) {
	_, text, err := send(ctx, http.MethodGet, s.metricsURL, nil, nil, true)
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(text), "\n"+name+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return strconv.ParseFloat(value, 64)
}

// DataGB returns the size of the data folder.
func (s *Site) DataGB() (gb float64, err error) {
	entries, err := os.ReadDir(s.Data)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // a journal comes and goes
			gb += float64(info.Size()) / 1e9
		}
	}
	return gb, err
}

// Metered is a run, with the CPU that all of the site's processes spent on it.
type Metered struct {
	*measure.Run
	CPU       time.Duration
	CallCPUMs float64
}

// Meter makes a run, in which every call must be answered with this status.
func (s *Site) Meter(status int, run func() *measure.Run) (Metered, error) {
	before, beforeErr := s.cpu()
	outcome := run()
	after, err := s.cpu()
	if err := errors.Join(beforeErr, err, outcome.Expect(status)); err != nil {
		return Metered{}, err
	}
	return Metered{outcome, after - before, measure.Ms(after-before) / float64(len(outcome.Latencies[status]))}, nil
}

func (s *Site) cpu() (total time.Duration, err error) {
	for _, process := range s.processes() {
		used, processErr := process.CPU()
		total, err = total+used, errors.Join(err, processErr)
	}
	return total, err
}

func (s *Site) processes() (all []*Process) {
	for _, process := range append([]*Process{s.Front, s.redis}, s.workers...) {
		if process != nil {
			all = append(all, process)
		}
	}
	return all
}

// Close kills the site and removes its data.
func (s *Site) Close() {
	for _, process := range s.processes() {
		process.Kill()
	}
	transport.CloseIdleConnections()
	os.RemoveAll(s.Data)
}

// WithCaller runs use on a new site, with a client that has no limits.
func (r *Rig) WithCaller(ctx context.Context, setup Setup, use func(*Site, *Caller) error) error {
	site, err := r.Start(ctx, setup)
	if err != nil {
		return err
	}
	defer site.Close()
	caller, err := site.AddCaller(ctx, Unlimited)
	if err != nil {
		return err
	}
	return use(site, caller)
}
