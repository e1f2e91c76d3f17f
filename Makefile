export GOTOOLCHAIN := go1.27.3
export GOFLAGS += -trimpath

# Outside programs that do not come from Debian live here; see scripts/install-tools.
export VIDIMUS_TOOLS ?= $(HOME)/.cache/vidimus/tools
export PATH := $(VIDIMUS_TOOLS)/bin:$(PATH):$(lastword $(sort $(wildcard /usr/lib/postgresql/*/bin))):/usr/sbin

.PHONY: build run demo dist test lint tools cluster chaos soak
.PHONY: bench bench-peers bench-scale bench-growth bench-export bench-signing bench-docs

build:
	go build -o bin/vidimus ./cmd/vidimus

run: build
	bin/vidimus serve

demo: build
	go run ./examples/demo bin/vidimus testdata/samples/signing-audit.json out

dist:
	@scripts/dist

test:
	@scripts/test $(TESTFLAGS)

lint:
	go vet ./...
	golangci-lint run

tools:
	scripts/install-tools

cluster: build
	@scripts/cluster

chaos:
	go test ./cmd/vidimus -run Chaos -count=1 -v -timeout 1h -chaos -chaos.seed=$(or $(SEED),1)

# BENCHFLAGS takes your own documents, and the flags that `go run ./benchmarks COMMAND --help` lists.
bench bench-peers bench-scale soak: build
	go run ./benchmarks $(@:bench-%=%) $(BENCHFLAGS)

bench-growth:
	go test ./store -run '^$$' -bench Growth -benchtime 1x -timeout 1h

bench-export:
	go test ./ledger/export -run '^$$' -bench Scale -benchtime 1x -timeout 1h

bench-signing:
	go test ./signing -run '^$$' -bench . -cpu 1
	go test ./cmd/vidimus -run '^$$' -bench SlowTSA

bench-docs:
	go run ./benchmarks docs
