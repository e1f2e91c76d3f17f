export GOTOOLCHAIN := go1.27.3
export GOFLAGS += -trimpath

# Outside programs that do not come from Debian live here; see scripts/install-tools.
export VIDIMUS_TOOLS ?= $(HOME)/.cache/vidimus/tools
export PATH := $(VIDIMUS_TOOLS)/bin:$(PATH):$(lastword $(sort $(wildcard /usr/lib/postgresql/*/bin))):/usr/sbin

.PHONY: build run demo test lint tools

build:
	go build -o bin/vidimus ./cmd/vidimus

run: build
	bin/vidimus serve

demo:
	go run ./examples/demo

test:
	@scripts/test $(TESTFLAGS)

lint:
	go vet ./...
	golangci-lint run

.PHONY: cluster chaos bench-scale

cluster: build
	@scripts/cluster

chaos:
	go test ./cmd/vidimus -run Chaos -count=1 -v -timeout 1h -chaos -chaos.seed=$(or $(SEED),1)

bench-scale:
	go test ./benchmarks/scale -run '^$$' -bench . -benchtime 1x -timeout 20m

.PHONY: bench

# BENCHFLAGS takes your own documents, and the flags that `go run ./benchmarks COMMAND --help` lists.
bench: build
	go run ./benchmarks bench $(BENCHFLAGS)

tools:
	scripts/install-tools
