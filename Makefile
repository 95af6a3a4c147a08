# make run [FILE=scan.ply] [ARGS='--size 0.1']   set up, then open the viewer
# make test                                      set up, then run every test
# make lint                                      check the Go code, the page, Python and the scripts
# make cross                                     compile for macOS and Windows
# make platforms [CHECKS='arm64 windows']        check other platforms by translation and emulation
# make dist [TARGETS=linux/amd64]                build release archives in dist/
# make wheel [TARGETS=linux/amd64]               build the Python package's wheels in dist/

# FILE reaches the recipe through the environment, unexpanded, so that any name stays a name.
override FILE := $(value FILE)
export FILE
# As in the programs that we ship; the tests and the linter then reuse what the build compiled.
export CGO_ENABLED := 0

WGPU_VERSION := $(shell sed -n 's/^const Version = "\(.*\)"$$/\1/p' internal/compute/wgpu/library.go)
LINT_VERSION := 2.12.2
VULKAN_VERSION := 1.4.341.0
HEADERS := build/headers-$(WGPU_VERSION)-$(VULKAN_VERSION)
LINTER := build/golangci-lint-$(LINT_VERSION)
SCRIPT_LINT_VERSIONS := ruff=0.16.9 ty=0.0.28 shellcheck=0.11.0
SCRIPT_LINTERS := build/script-linters-$(shell echo $(SCRIPT_LINT_VERSIONS) | sed 's|[ =]|-|g')
# The programs that must read what we write. They take 3 GB, so only the platform of CI gets them.
READER_VERSIONS := python=3.12 numpy=2.5.4 libpdal-core=2.10.2 laspy=2.7.0 open3d=0.19.0 scipy=1.18.1
READERS := $(if $(filter Linux-x86_64,$(shell uname)-$(shell uname -m)),build/readers-$(shell echo $(READER_VERSIONS) | sed 's|[ =]|-|g'))
# The Python package is tested on the oldest versions that it allows, and installed beside a new NumPy, with what its recipes need.
OLD_PYTHON_VERSIONS := python=3.9 numpy=1.24
OLD_PYTHON := build/old-$(shell echo $(OLD_PYTHON_VERSIONS) | sed 's|[ =]|-|g')
NEW_PYTHON_VERSIONS := python=3.12 numpy=2.5.4 pytorch-cpu=2.13.0 distributed=2026.8.0 ipykernel=7.4.0
NEW_PYTHON := $(if $(READERS),build/new-$(shell echo $(NEW_PYTHON_VERSIONS) | sed 's|[ =]|-|g'))
SOFTWARE := $(if $(filter Linux,$(shell uname)),--software)
# Those for which wgpu-native can be installed.
TARGETS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST := dist

.PHONY: build run test test-python lint lint-scripts cross platforms dist wheel clean

build:
	go build -o bin/ ./cmd/...

run: build
	@bin/voxcast setup || echo "Going on without that; the viewer also runs on cpu." >&2
	@case $$FILE in "~/"*) FILE=$$HOME/$${FILE#??} ;; esac; exec bin/voxcast view $(ARGS) -- $${FILE:+"$$FILE"}

test: export VOXCAST_WGPU_HEADERS = $(CURDIR)/$(HEADERS)/include
test: export VOXCAST_READERS = $(if $(READERS),$(CURDIR)/$(READERS))
test: $(HEADERS) $(READERS) build
	scripts/system-packages.sh
	bin/voxcast setup $(SOFTWARE)
	go test -count=1 -vet=off -timeout 30m ./...
	CGO_ENABLED=1 go test -race -count=1 -vet=off -run 'TenThousandOperations|GivenUp|Burst' ./internal/compute/gpu ./internal/compute/parallel
	CGO_ENABLED=1 go test -race -count=1 -vet=off -timeout 30m ./web ./internal/run/batch
	python3 -B -m unittest discover --start-directory bench --pattern '*_test.py'
	$(MAKE) test-python

test-python: $(OLD_PYTHON) $(NEW_PYTHON) build
	VOXCAST_PROGRAM="$$PWD/bin/voxcast" PYTHONPATH="$$PWD/python" $(OLD_PYTHON)/bin/python -B -m unittest discover --start-directory python/tests
	$(if $(NEW_PYTHON),$(NEW_PYTHON)/bin/python -B -m unittest discover --start-directory python/tests/installed)

# The linter runs go vet's checks too. Its cache holds absolute paths, so one that two checkouts share reports findings in the other's files.
lint: $(LINTER) lint-scripts
	GOLANGCI_LINT_CACHE="$$PWD/build/lint-cache" $(LINTER)/bin/golangci-lint run
	npm ci --no-audit --no-fund
	npm run lint
	npm run typecheck

lint-scripts: $(SCRIPT_LINTERS) $(OLD_PYTHON)
	$(SCRIPT_LINTERS)/bin/ruff check --no-cache bench python
	$(SCRIPT_LINTERS)/bin/ruff check --no-cache --config bench/pyproject.toml --ignore ANN scripts # a test, so it needs no annotations
	$(SCRIPT_LINTERS)/bin/ruff format --no-cache --check bench python
	$(SCRIPT_LINTERS)/bin/ty check --project bench
	$(SCRIPT_LINTERS)/bin/ty check --project python --python $(OLD_PYTHON)
	$(SCRIPT_LINTERS)/bin/shellcheck --exclude=SC2093 .ci/run bench/*.sh scripts/*.sh

cross:
	GOOS=darwin GOARCH=arm64 go build ./...
	GOOS=windows GOARCH=amd64 go build ./...

platforms: $(HEADERS) build
	bin/voxcast setup --software
	VOXCAST_WGPU_HEADERS="$$PWD/$(HEADERS)/include" scripts/platforms.sh $(CHECKS)

dist:
	scripts/dist.sh "$(DIST)" $(TARGETS)

wheel:
	scripts/wheels.sh "$(DIST)" $(WGPU_VERSION) $(TARGETS)

clean:
	rm -rf bin build dist node_modules

# wgpu.h comes with the library, and webgpu.h from the commit that it was built against.
$(HEADERS):
	scripts/conda-forge.sh $@ --no-deps wgpu-native=$(WGPU_VERSION) webgpu-headers=0.0.0.2024.11.12.bac5208 libvulkan-headers=$(VULKAN_VERSION)

build/readers-%:
	scripts/conda-forge.sh $@ $(READER_VERSIONS)

build/old-python-%:
	scripts/conda-forge.sh $@ $(OLD_PYTHON_VERSIONS)

build/new-python-%:
	scripts/conda-forge.sh $@ $(NEW_PYTHON_VERSIONS) pip nomkl

$(LINTER):
	scripts/conda-forge.sh $@ --no-deps golangci-lint=$(LINT_VERSION)

$(SCRIPT_LINTERS):
	scripts/conda-forge.sh $@ --no-deps $(SCRIPT_LINT_VERSIONS)
