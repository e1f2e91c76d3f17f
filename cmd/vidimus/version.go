package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in the archives of `make dist`.
var release string

func version() string {
	build, _ := debug.ReadBuildInfo()
	return cmp.Or(release, orZero(build).Main.Version, "(devel)")
}

type versionCommand struct{}

func (versionCommand) Help() string { return "Examples:\n\n\tvidimus version" }

func (versionCommand) Run() error {
	_, err := fmt.Printf("vidimus %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
