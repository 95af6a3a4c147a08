# make run [FILE=scan.ply] [ARGS='--size 0.1']   set up, then open the viewer
# make test                                      set up, then run every Go test
# make lint                                      check the Go code and the page
# make cross                                     compile for macOS and Windows
# make dist [TARGETS=linux/amd64]                build release archives in dist/

# FILE reaches the recipe through the environment, unexpanded, so that any name stays a name.
override FILE := $(value FILE)
export FILE
# As in the programs that we ship; the tests and the linter then reuse what the build compiled.
export CGO_ENABLED := 0

WGPU_VERSION := $(shell sed -n 's/^const Version = "\(.*\)"$$/\1/p' internal/wgpu/library.go)
LINT_VERSION := 2.12.2
HEADERS := build/headers-$(WGPU_VERSION)
LINTER := build/golangci-lint-$(LINT_VERSION)
SOFTWARE := $(if $(filter Linux,$(shell uname)),--software)
# Those for which wgpu-native can be installed.
TARGETS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build run test lint cross dist clean

build:
	go build -o bin/ ./cmd/...

run: build
	@bin/voxcast setup || echo "Going on without that; the viewer also runs on cpu." >&2
	@case $$FILE in "~/"*) FILE=$$HOME/$${FILE#??} ;; esac; exec bin/voxcast view $(ARGS) -- $${FILE:+"$$FILE"}

test: $(HEADERS) build
	scripts/system-packages.sh
	bin/voxcast setup $(SOFTWARE)
	VOXCAST_WGPU_HEADERS="$$PWD/$(HEADERS)/include" go test -count=1 -vet=off ./...
	CGO_ENABLED=1 go test -race -count=1 -vet=off -run TenThousandOperations ./internal/gpu

# The linter runs go vet's checks too. Its cache holds absolute paths, so one that two checkouts share reports findings in the other's files.
lint: $(LINTER)
	GOLANGCI_LINT_CACHE="$$PWD/build/lint-cache" $(LINTER)/bin/golangci-lint run
	npm ci --no-audit --no-fund
	npm run lint
	npm run typecheck

cross:
	GOOS=darwin GOARCH=arm64 go build ./...
	GOOS=windows GOARCH=amd64 go build ./...

dist:
	scripts/dist.sh dist $(TARGETS)

clean:
	rm -rf bin build dist node_modules

# wgpu.h comes with the library, and webgpu.h from the commit that it was built against.
$(HEADERS):
	scripts/conda-forge.sh $@ wgpu-native=$(WGPU_VERSION) webgpu-headers=0.0.0.2024.11.12.bac5208

$(LINTER):
	scripts/conda-forge.sh $@ golangci-lint=$(LINT_VERSION)
