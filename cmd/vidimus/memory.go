package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// setMemoryDefaults gives GOGC and GOMEMLIMIT their defaults. The heap is usually a few megabytes, which Go would collect
// too often. The limit is soft, and keeps the garbage of the largest documents from multiplying the memory.
func setMemoryDefaults() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(256<<20 + 256<<20*int64(runtime.GOMAXPROCS(0)))
	}
}
