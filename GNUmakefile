SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := build

export CGO_ENABLED := 0
export CHECKPOINT_DISABLE := 1
export AWS_EC2_METADATA_DISABLED := true
# A cache that two checkouts share reports the files of the other one.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/cache/golangci-lint

VERSION := 0.1.0
PLATFORM := $(shell go env GOOS)_$(shell go env GOARCH)
PLUGIN_DIR := $(CURDIR)/.tools/plugins
PROVIDER := $(PLUGIN_DIR)/terraform.local/addfiles/iceberg/$(VERSION)/$(PLATFORM)/terraform-provider-iceberg_v$(VERSION)

# The packages whose tests need servers or Terraform. They run only with TF_ACC set.
ACCEPTANCE := $(patsubst %,./%/...,$(wildcard internal/acceptance internal/faulttest internal/stacktest))
# The packages of the engine that start goroutines, or are shared by them.
CONCURRENT := $(addprefix ./internal/addfiles/,. spill cache store catalog source/listing history inspect report commit)
# More arguments for go test, such as TESTARGS='-run TestCases -v'.
TESTARGS ?=
# `make lint` vets. Doing it here too would analyse a thousand dependencies once more.
GOTEST := go test -vet=off

.PHONY: build fmt lint lintgo lintexamples lintpython generate test testunit testrace testacc testtofu demo

# For `terraform init -plugin-dir=.tools/plugins`. Go relinks only when the sources changed, and the
# rename never shows a running Terraform half a binary.
build:
	@mkdir -p "$(dir $(PROVIDER))"
	@new="$(CURDIR)/.tools/provider.$$$$"; trap 'rm -f "$$new"' EXIT; \
	ln "$(PROVIDER)" "$$new" 2>/dev/null || true; \
	go build -ldflags '-s -w -X main.version=$(VERSION)' -o "$$new" .; \
	[ "$$new" -ef "$(PROVIDER)" ] || mv -f "$$new" "$(PROVIDER)"

fmt:
	"$$(scripts/tool golangci-lint)" fmt
	"$$(scripts/tool terraform)" fmt -recursive examples
	"$$(scripts/tool python)" -m ruff format

lint: lintgo lintexamples lintpython

lintgo:
	go vet ./...
	"$$(scripts/tool golangci-lint)" run

lintexamples:
	"$$(scripts/tool terraform)" fmt -check -diff -recursive examples

lintpython:
	"$$(scripts/tool python)" -m ruff check
	"$$(scripts/tool python)" -m ruff format --check
	"$$(scripts/tool python)" -m mypy

generate: build
	scripts/generate-docs

test: testunit testrace testacc testtofu

testunit:
	$(GOTEST) $(TESTARGS) $$(go list ./... | grep -Ev '/internal/(acceptance|faulttest|stacktest)(/|$$)')

# The race detector needs cgo, and so a C compiler and a build of its own.
testrace:
	CGO_ENABLED=1 $(GOTEST) -race $(TESTARGS) $(CONCURRENT)

# One package at a time: each starts its own servers, and stops them when it ends.
testacc: build
	TF_ACC=1 $(GOTEST) -count=1 -p 1 -timeout 30m $(TESTARGS) $(ACCEPTANCE)

testtofu: build
	TF_ACC=1 LAKETEST_CLI=tofu $(GOTEST) -count=1 -timeout 30m -p 1 -run 'TestMainJob|TestSavedPlan' $(TESTARGS) ./internal/acceptance ./internal/faulttest

demo: build
	@scripts/demo

include $(wildcard make/*.mk)
