"""Delta tables that go through seeded random operations, one table with `deltalake` and the next with delta-spark."""

import random
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

from . import delta
from .values import Row

# Those that a path escapes, or that a folder's name cannot tell from null.
_KEYS = ["a", "b c", "x=y/z", "100%", "é+", "NULL", None]


class Driven(ABC):
    """`step` changes the table, and says what it did."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.random = folder, random.Random(seed)
        self.partitioning: list[str] = self.random.choice([[], ["k"], ["k"], ["day", "k"]])
        # Whether its mirror has format version 2 with convert_files, and not version 3.
        self.is_version_2 = seed % 4 >= 2
        # Set by an operation that an Iceberg table may not be able to follow.
        self.may_be_refused = False
        self._next_id = 0
        self._waiting: list[Callable[[], None]] = []

    @abstractmethod
    def create(self) -> None: ...

    @abstractmethod
    def rows(self) -> list[Row]: ...

    @abstractmethod
    def operations(self) -> list[Callable[[], None]]: ...

    def step(self) -> str:
        """Each operation comes once before any comes again, so that a short run has many kinds."""
        if not self._waiting:
            self._waiting = self.random.sample(self.operations(), len(self.operations()))
        operation = self._waiting.pop()
        operation()
        return operation.__name__

    def new_ids(self) -> range:
        first, self._next_id = self._next_id, self._next_id + self.random.randint(6, 14)
        return range(first, self._next_id)

    def some_rows(self) -> str:
        modulus = self.random.randint(2, 5)
        return f"id % {modulus} = {self.random.randrange(modulus)}"

    def other_partitioning(self) -> None:
        self.partitioning = self.random.choice([p for p in ([], ["k"], ["day"]) if p != self.partitioning])
        self.may_be_refused = True


class ByDeltalake(Driven):
    def __init__(self, folder: Path, seed: int) -> None:
        super().__init__(folder, seed)
        self._extra: list[str] = []
        # The first version that RESTORE can go back to.
        self._floor = 0

    def _table(self) -> DeltaTable:
        return DeltaTable(self.folder)

    def _data(self, ids: list[int] | range) -> pa.Table:
        columns = {
            "id": pa.array(ids, pa.int64()),
            "k": pa.array([self.random.choice(_KEYS) for _ in ids], pa.string()),
            "day": pa.array([date(2024, 1, 1 + n % 2) for n in ids], pa.date32()),
            "at": pa.array([datetime(2024, 1, 1, tzinfo=UTC) + timedelta(microseconds=n) for n in ids]),
            "tags": pa.array([[str(n)] * (n % 3) for n in ids], pa.list_(pa.string())),
            "n": pa.array([n if n % 4 else None for n in ids], pa.int32()),
        }
        return pa.table(columns | {name: pa.array([n / 2 for n in ids]) for name in self._extra})

    def _write(self, mode: Any, **options: Any) -> None:
        write_deltalake(self.folder, self._data(self.new_ids()), mode=mode, partition_by=self.partitioning, **options)

    def _forget_the_past(self) -> None:
        self._floor = self._table().version()

    def create(self) -> None:
        # The log is cleaned up only when `checkpoint` asks, and then as far as can be.
        settings = {"delta.logRetentionDuration": "interval 0 seconds", "delta.enableExpiredLogCleanup": "false"}
        self._write("error", configuration=settings)
        self._floor = 0

    def rows(self) -> list[Row]:
        return delta.read(self.folder)

    def operations(self) -> list[Callable[[], None]]:
        changes = [self.append, self.append, self.delete, self.update, self.merge, self.overwrite, self.restore]
        upkeep = [self.optimize, self.vacuum, self.checkpoint]
        return [*changes, *upkeep, self.add_column, self.recreate, self.repartition]

    def append(self) -> None:
        self._write("append")

    def overwrite(self) -> None:
        self._write("overwrite")

    def delete(self) -> None:
        self._table().delete(self.some_rows())

    def update(self) -> None:
        self._table().update({"n": "7", "k": "'moved'"}, predicate=self.some_rows())

    def merge(self) -> None:
        old = self.random.sample(range(self._next_id), 3)
        merge = self._table().merge(self._data([*old, *self.new_ids()]), "s.id = t.id", "s", "t")
        merge.when_matched_update_all().when_not_matched_insert_all().execute()

    def restore(self) -> None:
        table = self._table()
        if table.version() > self._floor:
            table.restore(self.random.randrange(self._floor, table.version()))

    def optimize(self) -> None:
        self._table().optimize.compact()

    def vacuum(self) -> None:
        self._table().vacuum(0, dry_run=False, enforce_retention_duration=False)
        self._forget_the_past()

    def checkpoint(self) -> None:
        self._table().create_checkpoint()
        if self.random.random() < 0.5:
            self._table().cleanup_metadata()
            self._forget_the_past()

    def add_column(self) -> None:
        self._extra.append(f"extra{len(self._extra)}")
        self._write("append", schema_mode="merge")
        self._forget_the_past()

    def recreate(self) -> None:
        shutil.rmtree(self.folder)
        self.create()

    def repartition(self) -> None:
        self.other_partitioning()
        self._write("overwrite", schema_mode="overwrite")
        self._forget_the_past()


_WIDER = {"smallint": "int", "int": "bigint", "float": "double", "decimal(5,1)": "decimal(22,1)"}


class BySpark(Driven):
    def __init__(self, folder: Path, seed: int, spark: delta.DeltaSpark) -> None:
        super().__init__(folder, seed)
        self._spark = spark
        self._mapping = self.random.choice(["name", "name", "id", "none"])
        self._columns: dict[str, str] = {}
        self._dropped: list[str] = []
        self._floor = 0

    def _run(self, *statements: str) -> None:
        # PyIceberg cannot read INT96, Spark's default, in a version 3 table.
        stored_as = "INT96" if self.is_version_2 else "TIMESTAMP_MICROS"
        self._spark.run(self.folder, f"SET spark.sql.parquet.outputTimestampType = {stored_as}", *statements)

    def _version(self) -> int:
        return max(int(commit.stem) for commit in (self.folder / "_delta_log").glob("?" * 20 + ".json"))

    def _select(self, ids: list[int] | range) -> str:
        keys = ", ".join("NULL" if key is None else f"'{key}'" for key in self.random.sample(_KEYS, 2))
        fixed = f"id, array({keys})[int(id % 2)] k, date_add(DATE'2024-01-01', int(id % 7 / 6)) day"
        nested = "named_struct('x', id, 'at', timestamp_micros(id)) s"
        others = "".join(f", CAST(nullif(id, 3) AS {kind}) `{name}`" for name, kind in self._columns.items())
        return f"SELECT {fixed}, {nested}{others} FROM (SELECT explode(array({', '.join(f'{n}L' for n in ids)})) id)"

    def _create(self, verb: str) -> None:
        self._columns, self._dropped = {"small": "smallint", "real": "float", "price": "decimal(5,1)"}, []
        properties = [
            delta.VECTORS,
            "'delta.enableTypeWidening' = 'true'",
            f"'delta.columnMapping.mode' = '{self._mapping}'",
            f"'delta.checkpointInterval' = '{self.random.randint(2, 5)}'",
            f"'delta.checkpointPolicy' = '{self.random.choice(['classic', 'v2'])}'",
            f"'delta.enableInCommitTimestamps' = '{self.random.choice(['true', 'false'])}'",
        ]
        partitioned = f"PARTITIONED BY ({', '.join(self.partitioning)})" if self.partitioning else ""
        table = f"TABLE {{t}} USING delta {partitioned} TBLPROPERTIES ({', '.join(properties)})"
        self._run(f"{verb} {table} AS {self._select(self.new_ids())}")
        self._floor = self._version()

    def _unused_name(self) -> str:
        """A former column's if there is one, which must not bring that column's values back."""
        return self._dropped.pop() if self._dropped else f"Column {self._version()}"

    def _alter(self, change: str) -> None:
        """Turns column mapping on, if it is not yet: the files so far then have no ids."""
        if self._mapping == "none":
            self._mapping = "name"
            self._run("ALTER TABLE {t} SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')")
        self._run(f"ALTER TABLE {{t}} {change}")
        self._floor = self._version()

    def create(self) -> None:
        self._create("CREATE")

    def rows(self) -> list[Row]:
        return self._spark.rows(self.folder)

    def operations(self) -> list[Callable[[], None]]:
        changes = [self.append, self.delete, self.delete, self.update, self.merge, self.restore]
        columns = [self.rename, self.drop_column, self.add_column, self.widen]
        return [*changes, self.optimize, self.vacuum, *columns, self.recreate, self.repartition]

    def append(self) -> None:
        self._run(f"INSERT INTO {{t}} {self._select(self.new_ids())}")

    def delete(self) -> None:
        self._run(f"DELETE FROM {{t}} WHERE {self.some_rows()}")

    def update(self) -> None:
        self._run(f"UPDATE {{t}} SET s.x = -id WHERE {self.some_rows()}")

    def merge(self) -> None:
        source = self._select([*self.random.sample(range(self._next_id), 3), *self.new_ids()])
        actions = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        self._run(f"MERGE INTO {{t}} old USING ({source}) new ON old.id = new.id {actions}")

    def restore(self) -> None:
        self._run(f"RESTORE TABLE {{t}} TO VERSION AS OF {self.random.randint(self._floor, self._version())}")

    def optimize(self) -> None:
        self._run("OPTIMIZE {t}")

    def vacuum(self) -> None:
        self._run("VACUUM {t} RETAIN 0 HOURS")
        self._floor = self._version()

    def rename(self) -> None:
        old = self.random.choice(list(self._columns))
        new = self._unused_name()
        self._alter(f"RENAME COLUMN `{old}` TO `{new}`")
        self._columns = {new if name == old else name: kind for name, kind in self._columns.items()}
        self._dropped.append(old)

    def drop_column(self) -> None:
        if len(self._columns) > 1:
            name = self.random.choice(list(self._columns))
            self._alter(f"DROP COLUMN `{name}`")
            del self._columns[name]
            self._dropped.append(name)

    def add_column(self) -> None:
        name = self._unused_name()
        self._alter(f"ADD COLUMN `{name}` int")
        self._columns[name] = "int"
        self.append()

    def widen(self) -> None:
        if narrow := [name for name, kind in self._columns.items() if kind in _WIDER]:
            name = self.random.choice(narrow)
            self._columns[name] = _WIDER[self._columns[name]]
            self._run(f"ALTER TABLE {{t}} ALTER COLUMN `{name}` TYPE {self._columns[name]}")
            self._floor = self._version()
        self.append()

    def recreate(self) -> None:
        shutil.rmtree(self.folder)
        self._spark.forget()
        self.may_be_refused = True
        self.create()

    def repartition(self) -> None:
        self.other_partitioning()
        self._create("CREATE OR REPLACE")
