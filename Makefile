# Test tools are installed under .tools by scripts/install-tools.
export PATH := $(CURDIR)/.tools/bin:$(PATH)
SHELL := /bin/sh

.PHONY: build install dist vsix quick test tools lint vet fuzz vulncheck eval soak bench

build:
	scripts/build vibed

PREFIX ?= $(HOME)/.local
install:
	go run ./scripts/dist install "$(DESTDIR)$(PREFIX)"

# As in: make dist TARGETS="linux/amd64 darwin/arm64"
dist:
	go run -ldflags="$$(scripts/stamp)" ./scripts/dist release $(TARGETS)

vsix: build
	vscode-extension/package vibed vibed.vsix

# For daily work: no linter, no race detector, and only the tools that are there.
quick:
	scripts/go-test

test: lint
	scripts/go-test -race -count=1

tools:
	scripts/install-tools

# The compiler works while the tools download.
lint:
	$(MAKE) -j2 tools vet
	scripts/lint

vet:
	go vet ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/vibed

# The long round of the seeded fault tests. As in: make soak VIBED_SEED=7
soak:
	VIBED_SOAK=1 go test -count=1 -p 1 -v -timeout 60m ./tests/crash ./tests/faults

# As in: make bench BENCH=Typing
bench: build
	cd tests/bench && VIBED_TEST_BINARY="$(CURDIR)/vibed" go test -timeout 20m -benchtime 1x -bench '$(or $(BENCH),.)'

vulncheck:
	scripts/vulncheck

fuzz:
	scripts/fuzz

# As in: make eval MODEL=ollama/devstral ARGS="-run go-"
eval: build
	go run ./eval $(if $(MODEL),-model "$(MODEL)") $(ARGS)
