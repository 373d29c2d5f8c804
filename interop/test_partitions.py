"""Partition values from Hive folders and from statistics. Each is checked against the file's rows."""

import uuid
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
from harness import footers
from harness.footers import edited, statistics
from harness.judge import Readers
from harness.lake import Lake, check, each
from harness.writers import arrow, duck, ids, spark

NULL = "__HIVE_DEFAULT_PARTITION__"
AWKWARD = ["a/b", "a=b", "50%", "%41", "a b", "a+b", "a:b", "#?", "é😀", "null"]
AWKWARD_ROWS = ", ".join(f"({n}, '{text}')" for n, text in enumerate(AWKWARD))
EVE, NEW_YEAR = datetime(1969, 12, 31, 23, 59, 59, 999999), datetime(1970, 1, 1)


def by(*fields, **more):
    return {"partition_fields": list(fields), **more}


def column(*values, kind=None, **options):
    return arrow({"c": pa.array(values, kind)}, **options)


def folders(*paths):
    return {f"{path}/a": ids(n) for n, path in enumerate(paths)}


def partitions(*expected):
    def also(_site, _table, entries):
        assert sorted((entry.partition[0] for entry in entries), key=repr) == sorted(expected, key=repr)

    return also


BEFORE_1970 = {"warns": "has values before 1970: DuckDB", "readers": Readers(others={"duckdb": False})}


def time_lake(transform, same, spanning, expected):
    return Lake(
        f"{transform} rounds down, also before 1970",
        {
            "eve": column(EVE),
            "same": column(*same),
            "null": column(None, kind=pa.timestamp("us")),
            "spans": column(*spanning),
        },
        "c timestamp",
        by(f"{transform}(c)"),
        errors={"spans": "partition_spans"},
        spec=f"c_{transform}: {transform}",
        also=partitions(-1, expected, None),
        **BEFORE_1970,
    )


EVERY_TYPE = {
    "i": pa.array([-34], pa.int32()),
    "l": [34],
    "d": pa.array([Decimal("-14.20")], pa.decimal128(9, 2)),
    "day": [date(2017, 11, 16)],
    "ts": [datetime(2017, 11, 16, 22, 31, 8)],
    "tz": pa.array([EVE], pa.timestamp("us", "UTC")),
    "s": ["iceberg é"],
    "b": [b"\x00\x01\x02\xff"],
}
EVERY_COLUMN = "i int, l long, d decimal(9,2), day date, ts timestamp, tz timestamptz, s string, b binary"

ONLY_HASHED = {"f": pa.array([b"\xff\x01"], pa.binary(2)), "u": pa.array([uuid.UUID(int=7).bytes], pa.uuid())}

LAKES = [
    # Folders
    Lake(
        "Spark's escapes and null folder are decoded",
        {"": spark(f"SELECT * FROM VALUES {AWKWARD_ROWS}, (-1, NULL) AS v(id, k)", "k")},
        "id int, k string",
        spec="k: identity",
        also=partitions(*AWKWARD, None),
    ),
    Lake(
        "DuckDB's escapes and null folder are decoded",
        {"": duck(f"SELECT * FROM (VALUES {AWKWARD_ROWS}, (-1, NULL)) v(id, k)", "PARTITION_BY k")},
        "id int, k string",
        spec="k: identity",
        also=partitions(*AWKWARD, None),
    ),
    Lake(
        "a plus, a broken escape, a second equals sign and nothing at all are text",
        folders("k=a+b", "k=100%", "k=%zz", "k=a=b", "k="),
        "id long, k string",
        spec="k: identity",
        also=partitions("a+b", "100%", "%zz", "a=b", ""),
    ),
    Lake(
        "folder columns are long, date or string",
        folders("n=0/d=1969-12-31/s=007", "n=-12/d=2024-02-29/s=7", f"n={NULL}/d={NULL}/s={NULL}"),
        "id long, n long, d date, s string",
        spec="n: identity, d: identity, s: identity",
        warns="some of their values have leading zeros",
    ),
    Lake(
        "a number too big for a long and a day that does not exist are text",
        folders("n=9223372036854775808/d=2023-02-29", "n=1/d=2023-02-28"),
        "id long, n string, d string",
        spec="n: identity, d: identity",
    ),
    Lake(
        "configured types parse what Spark writes",
        {
            "": spark(
                "SELECT 1 AS id, true AS b, -1.50 AS d, timestamp'2024-01-15 09:30:00.25' AS ts, 2.5d AS x, 7 AS i",
                *("b", "d", "ts", "x", "i"),
            )
        },
        "id int, b boolean, d decimal(5,2), ts timestamptz, x double, i int",
        {
            "partition_column_types": {
                "b": "boolean",
                "d": "decimal(5,2)",
                "ts": "timestamptz",
                "x": "double",
                "i": "int",
            }
        },
        spec="b: identity, d: identity, ts: identity, x: identity, i: identity",
        warns="PyIceberg reads it there with the precision of a float",
    ),
    Lake(
        "a value that does not fit its type fails its file alone",
        folders("n=01", "n=x", "n=1.5", "n=2147483648", "n=", "n=1/n=2"),
        "id long, n int",
        {"partition_column_types": {"n": "int"}},
        errors={f"{path}/a": "partition_folder_invalid" for path in ("n=x", "n=1.5", "n=2147483648", "n=", "n=1/n=2")},
        spec="n: identity",
    ),
    Lake(
        "keys match in any order, among plain folders",
        folders("y=1/m=2", "y=1/batch/m=3", "m=4/y=2"),
        "id long, y long, m long",
        spec="y: identity, m: identity",
    ),
    Lake(
        "keys may have odd names",
        folders("_day=1/unit price=2/a%3Ab=3/1st=4"),
        "id long, _day long, unit price long, a:b long, 1st long",
        spec="_day: identity, unit price: identity, a:b: identity, 1st: identity",
    ),
    Lake(
        "a file outside the folders is not taken for the null partition",
        {**folders("k=1", "k=2"), "stray": ids(9)},
        "id long, k long",
        errors={"stray": "partition_unknown"},
        spec="k: identity",
    ),
    Lake(
        "a column may be in some files and only in the folders of others",
        {
            "k=1/a": arrow({"id": [1], "k": pa.array([1], pa.int32())}),
            "k=2/a": ids(2),
            "b": arrow({"id": [3], "k": pa.array([3], pa.int32())}),
        },
        "id long, k int",
        spec="k: identity",
    ),
    Lake(
        "a folder that the data contradicts fails its file",
        {
            "c=eu/good": column("eu", "eu"),
            "c=eu/other": column("us"),
            "c=eu/both": column("eu", "us"),
            "c=eu/nulls": column("eu", None),
            f"c={NULL}/good": column(None, kind=pa.string()),
            f"c={NULL}/values": column("eu"),
        },
        "c string",
        errors=dict.fromkeys(["c=eu/other", "c=eu/both", "c=eu/nulls", f"c={NULL}/values"], "partition_mismatch"),
        spec="c: identity",
    ),
    Lake(
        "folders can be ignored",
        {"c=eu/a": column("us")},
        "c string",
        {"hive_partitioning": False},
    ),
    Lake(
        "a key that is no column of the table warns",
        {"run=7/a": column(1)},
        "c long",
        by("c"),
        warns='the folder key "run" is neither',
        spec="c: identity",
    ),
    Lake(
        "folders of transforms hold calendar text",
        {
            "c_month=2024-01/good": column(datetime(2024, 1, 1), datetime(2024, 1, 31, 23), write_statistics=False),
            "c_month=2024-02/wrong": column(datetime(2024, 3, 1)),
            "c_month=650/ordinal": column(datetime(2024, 3, 1)),
        },
        "c timestamp",
        by("month(c)"),
        errors={"c_month=2024-02/wrong": "partition_mismatch", "c_month=650/ordinal": "partition_folder_invalid"},
        spec="c_month: month",
    ),
    Lake(
        "a bucket's folder vouches for a file of many values",
        {"c_bucket=0/a": column(1, 2, 10), "c_bucket=4/a": column(1), "c_bucket=1/a": column(1)},
        "c long",
        by("bucket(c, 4)"),
        errors={"c_bucket=4/a": "partition_folder_invalid", "c_bucket=1/a": "partition_mismatch"},
        spec="c_bucket: bucket[4]",
    ),
    Lake(
        "a folder fills a required column of an existing table, in its type",
        folders("k=07/day=2024-01-15"),
        "id long, day date, k int!",
        existing=["CREATE TABLE {t} (id bigint, day date, k int NOT NULL) PARTITIONED BY (day, k)"],
        spec="day: identity, k: identity",
        warns="PyIceberg fails",
        readers=Readers(pyiceberg="Field is required"),
    ),
    # Statistics
    time_lake("year", (NEW_YEAR, datetime(1970, 12, 31, 23)), (EVE, NEW_YEAR), 0),
    time_lake("month", (datetime(1968, 2, 1), datetime(1968, 2, 29)), (EVE, NEW_YEAR), -23),
    time_lake("day", (datetime(1970, 1, 3), datetime(1970, 1, 3, 23)), (EVE, NEW_YEAR), 2),
    time_lake("hour", (datetime(1970, 1, 1, 5), datetime(1970, 1, 1, 5, 59)), (EVE, NEW_YEAR), 5),
    Lake(
        "dates take calendar transforms",
        {"a": arrow({name: [date(1969, 12, 31)] for name in "ymd"})},
        "y date, m date, d date",
        by("year(y)", "month(m)", "day(d)"),
        spec="y_year: year, m_month: month, d_day: day",
        warns="has values before 1970",
    ),
    Lake(
        "identity takes every type",
        {"a": arrow(EVERY_TYPE)},
        EVERY_COLUMN,
        by(*EVERY_TYPE),
        spec=", ".join(f"{name}: identity" for name in EVERY_TYPE),
    ),
    Lake(
        "identity does not take fixed bytes, whose manifests Spark cannot read",
        {"a": arrow(ONLY_HASHED)},
        options=by("f"),
        errors={"a": "table_refused"},
        says="is fixed[2], and Spark cannot read a table that is partitioned by such values",
    ),
    Lake(
        "bucket hashes every type as the engines do",
        {"a": arrow(EVERY_TYPE | ONLY_HASHED, store_schema=False)},
        f"{EVERY_COLUMN}, f fixed[2], u uuid",
        by(*(f"bucket({name}, 1000)" for name in EVERY_TYPE | ONLY_HASHED)),
        warns="a bucket of a UUID: DuckDB",
        readers=Readers(others={"duckdb": False}),
        spec=", ".join(f"{name}_bucket: bucket[1000]" for name in EVERY_TYPE | ONLY_HASHED),
    ),
    Lake(
        "truncate rounds down below zero, and counts characters",
        {
            "a": arrow(
                {
                    "n": [-10, -1],
                    "d": pa.array([Decimal("-0.50"), Decimal("-0.01")], pa.decimal128(9, 2)),
                    "s": ["é😀a", "é😀z"],
                    "b": [b"\xff\x00", b"\xff\xff"],
                }
            )
        },
        "n long, d decimal(9,2), s string, b binary",
        by("truncate(n, 10)", "truncate(d, 50)", "truncate(s, 2)", "truncate(b, 1)"),
        spec="n_trunc: truncate[10], d_trunc: truncate[50], s_trunc: truncate[2], b_trunc: truncate[1]",
    ),
    Lake(
        "a struct's field can be the source, and void takes any file",
        {"a": arrow({"s": [{"k": "x"}] * 2, "n": [1, 2]}), "b": arrow({"n": [3]})},
        "s struct<k string>, n long",
        by("truncate(s.k, 1)", "void(n)"),
        spec="s.k_trunc: truncate[1], n_null: void",
    ),
    Lake(
        "a long value is a partition value in full, whatever the metrics mode",
        {"a": column("x" * 40), "b": column("x" * 39 + "a", "x" * 39 + "b")},
        "c string",
        by("c", table_properties={"write.metadata.metrics.default": "none"}),
        errors={"b": "partition_spans"},
        spec="c: identity",
    ),
    Lake(
        "what statistics cannot prove is not guessed",
        {
            "good": column("a"),
            "nulls": column("a", None),
            "bare": column("a", write_statistics=False),
            "uncounted": edited(column("a", None), statistics({footers.NULL_COUNT: None})),
            "shortened": duck("SELECT repeat('a', 300) AS c"),
        },
        "c string",
        by("c"),
        errors={"nulls": "partition_spans"} | dict.fromkeys(["bare", "uncounted", "shortened"], "partition_unknown"),
        spec="c: identity",
    ),
    Lake(
        "equal bounds of a double may hide a NaN",
        {"a": column(1.0, float("nan"))},
        options=by("c"),
        errors={"a": "partition_unknown"},
    ),
    Lake(
        "INT96 has no bounds to take a day from",
        {"a": column(EVE, use_deprecated_int96_timestamps=True)},
        options=by("day(c)"),
        errors={"a": "partition_unknown"},
    ),
    Lake(
        "a transform that does not fit its column refuses the table",
        {"a": column(date(2024, 1, 1))},
        options=by("hour(c)"),
        errors={"a": "table_refused"},
        says='column "c" is date, which hour does not take',
    ),
]


@each(LAKES)
def test_lake(site, lakes, about):
    check(site, lakes[about])
