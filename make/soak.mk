.PHONY: soak soak-mutants fuzz

# The schedules in memory, and those on the servers. Both use the seeds from SOAK_SEED on. `make testacc` runs a few of each.
SOAK_RUNS ?= 5000
SOAK_SERVER_RUNS ?= 200
SOAK_SEED ?= 1
# How long each fuzz target runs. `make testunit` runs their seeds alone.
FUZZTIME ?= 30s

soak:
	cd internal/faulttest && TF_ACC=1 GOGC=400 go test -count=1 -timeout 0 -run '^TestSoak$$' $(TESTARGS) \
		-soak.runs=$(SOAK_RUNS) -soak.server-runs=$(SOAK_SERVER_RUNS) -soak.seed=$(SOAK_SEED)

soak-mutants:
	scripts/soak-mutants

fuzz:
	for file in $$(find internal -name fuzz_test.go); do \
		for target in $$(grep -o '^func Fuzz[A-Za-z]*' "$$file" | cut -d' ' -f2); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "./$$(dirname "$$file")"; \
		done; \
	done
