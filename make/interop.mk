.PHONY: interop interop-long

# More arguments for pytest, such as PYTESTARGS='-k timestamp'.
PYTESTARGS ?=
# The random lakes of interop-long: how many, and the first seed.
LAKES ?= 1000
SEED ?= 1000
# The Delta tables that it drives through random operations, from the same seed on.
DELTA_TABLES ?= 8
# The engines that it adds: all, or some of spark@1.10,spark@1.11,trino,duckdb,clickhouse.
ENGINES ?= all
LONG := $(patsubst %,interop/test_%.py,matrix cures_by_copy copies columns formats company cases types partitions changes table_logs random_lakes random_delta)

PYTEST = PYTHONDONTWRITEBYTECODE=1 PYTHONPATH="$$(scripts/tool spark)" "$$(scripts/tool python)" -m pytest

interop: build
	$(PYTEST) interop $(PYTESTARGS)

interop-long: build
	$(PYTEST) $(LONG) --engines=$(ENGINES) --lakes=$(LAKES) --seed=$(SEED) --delta-tables=$(DELTA_TABLES) --delta-steps=32 $(PYTESTARGS)
