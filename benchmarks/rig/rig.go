// Package rig runs the real vidimus binary, and Redis, in processes of their own on loopback.
package rig

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vidimus/benchmarks/documents"
	"vidimus/benchmarks/report"
)

// Samples is the folder of the sample documents.
const Samples = "testdata/samples"

// Rig is what every benchmark is given.
type Rig struct {
	Binary  string
	Scratch string        // a folder that is removed afterwards
	Period  time.Duration // of one measurement; slower ones take a multiple
	Seed    uint64
	Usual   *documents.Varier // signing-audit, which stands for a usual document
	Results *report.Results
}

// Sample returns the variations of a sample, such as "world".
func (r *Rig) Sample(name string) (*documents.Varier, error) {
	return documents.Open(filepath.Join(Samples, name+".json"), r.Seed)
}

// Scaled returns a count that is meant for a period of one second, in proportion to the period.
func (r *Rig) Scaled(count int) int { return max(2, int(float64(count)*r.Period.Seconds())) }

// Folder makes an empty one within Scratch.
func (r *Rig) Folder() (string, error) { return os.MkdirTemp(r.Scratch, "") }

// Command runs on the given cores, or on any. It ignores the VIDIMUS_* variables, which could name a real installation.
func Command(ctx context.Context, cores Cores, program string, args ...string) *exec.Cmd {
	if len(cores) > 0 {
		program, args = "taskset", append([]string{"-c", cores.String(), program}, args...)
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "VIDIMUS_") })
	return cmd
}

// Finished is a command that has succeeded.
type Finished struct {
	Output    []byte
	CPU, Wall time.Duration
}

// Finish runs a command to its end.
func Finish(cmd *exec.Cmd) (Finished, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return Finished{Output: output}, fmt.Errorf("%.200s: %w\n%s", cmd, err, tail(stderr.Bytes()))
	}
	return Finished{output, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), time.Since(start)}, nil
}

// Vidimus runs a command of the binary to its end.
func (r *Rig) Vidimus(ctx context.Context, cores Cores, args ...string) (Finished, error) {
	return Finish(Command(ctx, cores, r.Binary, args...))
}

func tail(log []byte) []byte { return log[max(0, len(log)-2000):] }
