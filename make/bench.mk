# The benchmark of the performance guide, which takes about an hour and is no part of CI.
# For example: make bench BENCHARGS='-scenarios local,s3 -peers iceberg-go -repeats 5'
BENCHARGS ?=

.PHONY: bench bench-clean

bench: build
	go run ./bench $(BENCHARGS)

# The generated lakes stay between runs.
bench-clean:
	rm -rf .tools/bench
