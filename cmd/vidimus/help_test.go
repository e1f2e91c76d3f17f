package main

import (
	"os/exec"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
)

func TestEveryCommandHasExamples(t *testing.T) {
	for _, command := range kong.Must(&commands{}).Model.Leaves(true) {
		assert.Regexp(t, `(?s)Examples:.*vidimus `+command.Path(), command.Detail)
	}
}

func TestExitStatus(t *testing.T) {
	for want, args := range [][]string{{"version"}, {"audit", "--data", t.TempDir()}, {"audit", "--no-such-flag"}} {
		command := exec.Command("vidimus", args...)
		_ = command.Run() // the status says it
		assert.Equal(t, want, command.ProcessState.ExitCode(), args)
	}
}
