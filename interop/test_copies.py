"""With convert_files, a file that cannot go in as it is goes in as a copy that has its very values."""

import struct
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal as D

import pyarrow as pa
import pytest
from harness import direct
from harness.copies import CONVERT, Case, check, each_value, register
from harness.judge import Readers, judge, spark_fails
from harness.lake import write
from harness.recorded import recorded
from harness.site import ROOT
from harness.writers import arrow, ids, parquet_java, spark, through

HALVES = pa.array([struct.pack("<e", x) for x in (0.5, -(2.0**-24), 65504)], pa.binary(2)).view(pa.float16())
NANOS = pa.array([1_700_000_000_000_000_000, None, 1_700_000_000_123_456_789], pa.timestamp("ns"))
MILLIS = pa.array([1], pa.timestamp("ms"))
EVENTS = {
    "at": [datetime(2024, 1, 1 + n % 3, n % 24, tzinfo=UTC) if n % 11 else None for n in range(200)],
    "tags": [[f"t{n}", None][: n % 3] if n % 7 else None for n in range(200)],
    "to": [{"zip": n, "lines": [{"text": "x" * (n % 4)}] * (n % 2)} for n in range(200)],
}
EVENT_COLUMNS = "at timestamptz, tags list<string>, to struct<zip long, lines list<struct<text string>>>"
MAP = "repeated group key_value { optional binary key (UTF8); optional int32 value; }"
OLD_NOON = (datetime(1200, 3, 1, 12) - datetime(1970, 1, 1)) // timedelta(microseconds=1) * 1000
LEGACY = {"spark.sql.parquet.datetimeRebaseModeInWrite": "LEGACY", "spark.sql.parquet.int96RebaseModeInWrite": "LEGACY"}


def with_id(name, values, field_id):
    return arrow(pa.table([values], pa.schema([pa.field(name, pa.int64(), metadata={"PARQUET:field_id": field_id})])))


def with_ids(**columns):
    table = pa.table(columns)
    fields = [field.with_metadata({"PARQUET:field_id": str(n)}) for n, field in enumerate(table.schema, 1)]
    return arrow(table.cast(pa.schema(fields)))


CASES = [
    Case(
        "unsigned integers of 64 bits, and half floats",
        {"a": arrow({"u": pa.array([0, None, 2**64 - 1], pa.uint64()), "h": HALVES})},
        "u decimal(20,0), h float",
        rows=[{"u": D(0), "h": 0.5}, {"u": None, "h": -(2.0**-24)}, {"u": D(2**64 - 1), "h": 65504.0}],
        copies={"a": 1},
    ),
    Case(
        "nanoseconds go in only where none is lost",
        {"whole": arrow({"at": NANOS[:2]}), "real": arrow({"at": NANOS})},
        "at timestamp",
        copies={"whole": 1},
        errors={"real": "lossy_cast"},
        says=('column "at" holds 2023-11-14T22:13:20.123456789', 'column_types = { at = "timestamp" }'),
    ),
    Case(
        "or where column_types says so",
        {"real": arrow({"at": NANOS})},
        "at timestamp",
        {"column_types": {"at": "timestamp"}},
        each_value("at", lambda n: n // 1000 * 1000),
        {"real": 1},
    ),
    Case(
        "but not where it names text",
        {"real": arrow({"at": NANOS}, use_deprecated_int96_timestamps=True), "text": arrow({"at": ["now"]})},
        "at string",
        {"column_types": {"at": "string"}},
        errors={"real": "lossy_cast"},
        says=("22:13:20.123456789",),
    ),
    Case(
        "empty lists beside lists of structs and of lists",
        {
            "typed": arrow({"s": [[{"a": 1, "b": "x"}]], "l": [[[1]]], "r": [{"only": [1]}]}),
            "empty": arrow({"s": [[], [], [None]], "l": [[None], [], None], "r": [{"only": None}, None, None]}),
        },
        "s list<struct<a long, b string>>, l list<list<long>>, r struct<only list<long>>",
        copies={"empty": 1},
    ),
    Case(
        "a file that fills renamed columns by their ids",
        {"a": with_ids(a=["A"], b=["B"], at=MILLIS), "b": with_ids(x=["A"], a=["B"], at=MILLIS)},
        "x string, a string, at timestamp",
        copies={"b": 1},
        errors={"a": "field_id_conflict"},
        says=('has renamed column "a" to "x"',),
        existing=[
            "CREATE TABLE {t} (a string, b string, at timestamp_ntz)",
            "ALTER TABLE {t} RENAME COLUMN a TO x",
            "ALTER TABLE {t} RENAME COLUMN b TO a",
        ],
        readers=Readers(others={"clickhouse": ""}),
    ),
    Case(
        "milliseconds that overflow",
        {
            "a": arrow({"at": pa.array([1], pa.timestamp("ms"))}),
            "far": arrow({"at": pa.array([2**62], pa.timestamp("ms"))}),
        },
        "at timestamp",
        copies={"a": 1},
        errors={"far": "lossy_cast"},
        says=("4611686018427387904 milliseconds",),
    ),
    Case(
        "a time of day in nanoseconds",
        {"a": arrow({"t": pa.array([time(1, 2, 3, 4), None], pa.time64("ns"))})},
        "t time",
        rows=[{"t": 3723000004}, {"t": None}],
        copies={"a": 1},
        says=("Spark cannot load",),
        readers=spark_fails("unsupported type to Spark|UNSUPPORTED_DATATYPE|time fields"),
    ),
    Case(
        "a column of nulls gets the type of the other files, or stays out",
        {
            "typed": arrow({"id": [1], "note": ["x"], "l": [[1.5]], "s": [{"a": 1}]}),
            "nulls": arrow({"id": [2, 3], "note": pa.nulls(2), "l": [[None], []], "s": pa.nulls(2), "no": pa.nulls(2)}),
        },
        "id long, note string, l list<double>, s struct<a long>",
        rows=lambda row: {name: value for name, value in row.items() if name != "no"},
        copies={"nulls": 1},
        says=('column "no" holds only nulls in every file',),
    ),
    Case(
        "bare repeated fields, and a map that is marked on its outer group",
        {
            "a": parquet_java(
                "repeated int32 n; repeated group g { optional int32 x; } optional group m (MAP_KEY_VALUE) { "
                "repeated group map { required binary key (UTF8); optional int32 value; } }",
                {"n": [1, 2], "g": [{"x": 3}, {}], "m": {"map": [{"key": "k", "value": 4}]}},
                {},
            )
        },
        "n list<int>, g list<struct<x int>>, m map<string,int>",
        rows=[{"n": [1, 2], "g": [{"x": 3}, {"x": None}], "m": [("k", 4)]}, {"n": [], "g": [], "m": None}],
        copies={"a": 1},
    ),
    Case(
        "a null key of a map",
        {
            name: parquet_java(f"optional group m (MAP) {{ {MAP} }}", {"m": {"key_value": [pair]}})
            for name, pair in (("a", {"key": "k"}), ("null", {"value": 1}))
        },
        "m map<string,int>",
        rows=[{"m": [("k", None)]}],
        copies={"a": 1},
        errors={"null": "lossy_cast"},
        says=("a null key",),
    ),
    Case(
        "field ids that clash",
        {
            "a": with_id("x", [1], "1"),
            "b": with_id("x", [2], "1"),
            "c": with_id("y", [3], "1"),
            "d": with_id("x", [4], "2"),
        },
        "x long, y long",
        copies={"c": 1, "d": 1},
        says=("belong to a different table",),
    ),
    Case(
        "Julian dates and times are those that Spark reads from the file",
        {
            "a": spark(
                "SELECT explode(array(date'0001-01-01', date'1582-10-04')) AS d, timestamp'1200-03-01 12:00' AS t",
                **LEGACY,
            )
        },
        "d date, t timestamptz",
        rows=[{"d": (day - date(1970, 1, 1)).days, "t": OLD_NOON} for day in (date(1, 1, 1), date(1582, 10, 4))],
        copies={"a": 1},
    ),
    Case(
        "a type that changed",
        {"old": arrow({"n": pa.array([1, None], pa.int32()), "x": [2**53, 1]}), "new": arrow({"n": ["a"], "x": [0.5]})}
        | {"huge": arrow({"n": ["b"], "x": [2**53 + 1]})},
        "n string, x double",
        {"column_types": {"n": "string", "x": "double"}},
        lambda row: each_value("n", str)(each_value("x", float)(row)),
        {"old": 1},
        {"huge": "lossy_cast"},
        ('column "x" holds 9007199254740993',),
    ),
    Case(
        "a file that spans partitions is split, and no other",
        {"pyarrow": arrow(EVENTS, row_group_size=70), "polars": through("polars", pa.table(EVENTS))}
        | {"one": arrow(pa.table(EVENTS).slice(1, 1))},
        EVENT_COLUMNS,
        {"partition_fields": ["day(at)"]},
        copies={"pyarrow": 4, "polars": 4},
    ),
    Case(
        "into more parts than one pass writes, by the column as it is cast",
        {"k=1/a": arrow({"id": pa.array(range(400), pa.int32())})},
        "id string, k long",
        {"partition_fields": ["k", "bucket(id, 40)"], "column_types": {"id": "string"}},
        each_value("id", str),
        {"k=1/a": 40},
    ),
    Case(
        "but not against its folder",
        {"k=1/a": arrow({"k": pa.array([1], pa.uint8())}), "k=2/b": arrow({"k": pa.array([2, 3], pa.uint8())})},
        "k int",
        copies={"k=1/a": 1},
        errors={"k=2/b": "partition_mismatch"},
        says=("its folder says",),
    ),
    Case(
        "an existing table's names and types",
        {
            "a": arrow({"ID": pa.array([1], pa.uint16()), "at": NANOS[:1], "skip": [1], "note": pa.nulls(1)}),
            "b": ids(2),
        },
        "id long, at timestamp, note string",
        {"case_sensitive": False, "ignore_columns": ["skip"], "read_data": "always"},
        [{"id": 1, "at": 1_700_000_000_000_000_000}, {"id": 2}],
        {"a": 1},
        existing=["CREATE TABLE {t} (id bigint, at timestamp_ntz, note string)"],
        says=("ClickHouse ignores the name mapping",),
        readers=Readers(others={"clickhouse": False}),
    ),
    Case("the old LZ4", {"a": recorded("pyarrow-0.15.1-lz4")}, "c long", copies={"a": 1}),
]


@pytest.fixture(scope="module")
def cases(site):
    return register(site, "copies", [replace(case, options=CONVERT | case.options) for case in CASES])


@pytest.mark.parametrize("about", [case.about for case in CASES])
def test_case(site, cases, about):
    check(site, *cases[about])


def test_the_guides_route_through_spark(site):
    root, guide = site.folder / "terabytes", (ROOT / "templates/guides/converting.md.tmpl").read_text()
    site.spark.run()
    moments = pa.array([datetime(2024, 1, 1, 1, 2, 3, 4000, tzinfo=UTC), None], pa.timestamp("ms", "UTC"))
    two_levels = "optional group tags (LIST) { repeated int32 array; }"
    columns = {"at": moments, "n": pa.array([2**32 - 1, 1], pa.uint32())}
    write(root / "lake", {f"events/day=2024-01-0{day}/a": arrow(columns) for day in (1, 2)})
    write(
        root / "lake",
        {"lists/day=2024-01-01/a": parquet_java(two_levels, *({"tags": {"array": [n, 2]}} for n in (0, 1)))},
    )
    job = guide.split("```python\n")[1].split("```")[0]
    try:
        for table in ("events", "lists"):
            exec(job.replace("/events", f"/{table}"), {"spark": site.spark.session, "root": root})
    finally:
        site.spark.session.conf.unset("spark.sql.parquet.outputTimestampType")
    outcome = site.apply("terabytes", {"t": {"path_pattern": f"{root}/corrected/{{t}}/**", "table": "terabytes.{t}"}})[
        "t"
    ]
    assert (outcome.errors, outcome.warnings) == ({}, "")
    for name in ("events", "lists"):
        table = site.catalog.load_table(f"terabytes.{name}")
        files = [direct.read(path, table.schema().as_struct()) for path in (root / "lake" / name).glob("*/a")]
        judge(site.spark, table, files, Readers())
