package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"vidimus/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vidimus": main})
}

// TestTranscripts runs each file in testdata as a session at the command line.
func TestTranscripts(t *testing.T) {
	samples := filepath.Join(testenv.Root(t), "testdata", "samples")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("SAMPLES", samples)
			return nil
		},
	})
}
