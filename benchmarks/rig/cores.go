package rig

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// Cores are the system's numbers for processors.
type Cores []uint64

// AllowedCores returns those that this process may use.
func AllowedCores() (Cores, error) {
	status, err := processStatus(os.Getpid())
	return status.CpusAllowedList, err
}

// Split gives the first cores to what is measured, and the others to what measures. A lone core has to do both.
func (c Cores) Split(first int) (measured, others Cores) {
	if len(c) <= first {
		return c, c
	}
	return c[:max(1, first)], c[max(1, first):]
}

// Confine keeps this process on these cores while use runs.
func (c Cores) Confine(ctx context.Context, use func() error) error {
	before, err := AllowedCores()
	if err != nil {
		return err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(2, len(c)))) // an open loop sleeps in a system call, which holds one
	if err := c.pin(ctx); err != nil {
		return err
	}
	return errors.Join(use(), before.pin(ctx))
}

func (c Cores) pin(ctx context.Context) error {
	_, err := Finish(Command(ctx, nil, "taskset", "-a", "-p", "-c", c.String(), strconv.Itoa(os.Getpid())))
	return err
}

func (c Cores) String() string {
	numbers := make([]string, len(c))
	for i, core := range c {
		numbers[i] = strconv.FormatUint(core, 10)
	}
	return strings.Join(numbers, ",")
}

func processStatus(pid int) (procfs.ProcStatus, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return procfs.ProcStatus{}, err
	}
	return process.NewStatus()
}
