VERSION ?= 0.2.0
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME ?= 2m

# One set of flags for every target, so that they share Go's build cache.
# Without gRPC's trace page the linker can drop unused methods: a third of the binary.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath -tags=grpcnotrace
export CHECKPOINT_DISABLE := 1

TOOLS := $(CURDIR)/.tools/env/bin

.PHONY: build demo test lint cross fuzz bench dist docs tools

build:
	go build -o tfsecrets .

demo: tools
	@go run ./tests/demo

# Go's test cache cannot see the sources of the binary that the tests build. Vet is part of lint.
# ./tests takes longest and often waits, so it starts first, and the other packages fill its gaps.
test: tools
	GOGC=400 go test -count=1 -vet=off -parallel 6 -timeout 30m ./tests ./...
	@scripts/tools.sh missing

lint: tools
	go vet -tags=grpcnotrace,live ./...
	$(TOOLS)/golangci-lint run
	$(TOOLS)/shellcheck .ci/run scripts/*.sh examples/terraform/*/*.sh
	$(TOOLS)/terraform fmt -check -diff -recursive modules examples
	$(TOOLS)/tflint --chdir modules --recursive

# Only whether it compiles, so without the optimiser.
cross:
	GOOS=windows GOARCH=amd64 go build -gcflags='all=-N -l -dwarf=false' -o /dev/null .
	GOOS=darwin GOARCH=arm64 go build -gcflags='all=-N -l -dwarf=false' -o /dev/null .

fuzz:
	@scripts/fuzz.sh $(FUZZTIME)

bench: tools
	@go run ./tests/bench $(ONLY)

dist:
	go run ./scripts/dist $(VERSION) $(PLATFORMS)

# Rewrites the parts of the docs that come from the code and the examples.
docs:
	go test ./internal/cli -run TestDocs -update

tools:
	@scripts/tools.sh install
