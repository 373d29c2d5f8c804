"""For each kind in the provider's matrix, files that show it."""

import uuid
from datetime import date, datetime, time, timedelta
from decimal import Decimal as D
from typing import Any

import pyarrow as pa
from pyiceberg import types as ice
from pyiceberg.schema import Schema
from pyspark.sql import SparkSession

from . import footers
from .delta import DELTA, VECTORS, DeltaSpark
from .footers import as_geography, edited, statistics, written_by
from .lake import V3
from .matrix import Sample
from .recorded import recorded
from .writers import Writer, arrow, avro, duck, ids, orc, parquet_java, spark

_MOMENTS = [datetime(2024, 1, 1), None, datetime(2024, 2, 29, 12, 0, 0, 5000)] * 8
_TEXTS = ["a", "ab", None, "b"] * 8
_NO_TEXTS = pa.nulls(4, pa.string())
_BLOOM = {"bloom_filter_options": {"c": {"ndv": 10}}}
_POINT = duck("SELECT 'POINT(1 2)'::GEOMETRY AS c", "GEOPARQUET_VERSION 'V2'")
_PLAIN = ["CREATE TABLE {t} (id bigint, name string)"]
_NAMED: list[dict[str, Any]] = [{"id": 1, "name": "x"}, {"id": 2, "name": None}]

# The first pages use the dictionary, which the later values then overflow.
_INT96 = spark(
    "SELECT if(id % 7 = 0, NULL, timestamp_seconds(1700000000 + if(id < 1000, id % 50, id))) AS c FROM range(3000)",
    **{"parquet.page.row.count.limit": "500", "parquet.dictionary.page.size": "4096"},
)
_FAR = spark("SELECT explode(array(timestamp'9999-12-31', timestamp'1600-01-01')) AS c")
_CREATE = "CREATE TABLE {t} USING delta TBLPROPERTIES"
_READ = {"read_data": "when_needed"}
_DAYS = [{"c": (day - date(1970, 1, 1)).days} for day in (date(1, 1, 1), date(1200, 3, 1), date(2020, 5, 17))]
_NOONS = [
    {"c": (datetime(*day, 12) - datetime(1970, 1, 1)) // timedelta(microseconds=1) * 1000}
    for day in ((1200, 3, 1), (2020, 5, 17))
]


def _delta(*statements: str) -> Writer:
    return lambda folder: DeltaSpark(SparkSession.active()).run(folder, *statements)


def _from(writer: str, **more: Any) -> Sample:
    return Sample({"a.parquet": recorded(writer)}, **more)


def _noted(values: list[Any], kind: pa.DataType) -> Sample:
    return Sample({"a.parquet": arrow({"c": pa.array(values, kind)})})


def _one(values: list[Any], kind: pa.DataType | None = None, **options: Any) -> dict[str, Writer]:
    return {"a.parquet": arrow({"c": pa.array(values, kind)}, store_schema=False, **options)}


def _java(schema: str, *values: Any) -> dict[str, Writer]:
    return {"a.parquet": parquet_java(schema, *({} if value is None else {"c": value} for value in values))}


def _encoded(values: list[Any], encoding: str) -> dict[str, Writer]:
    return _one(values, use_dictionary=False, data_page_version="2.0", column_encoding=encoding)


def _column(kind: ice.IcebergType) -> Schema:
    return Schema(ice.NestedField(1, "c", kind))


def _map(group: str, key: str) -> dict[str, Writer]:
    pair = f"repeated group {group} {{ {key} binary key (UTF8); optional int32 value; }}"
    name = group.split()[0]
    return _java(f"optional group c (MAP) {{ {pair} }}", {name: [{"key": "k", "value": 2}, {"key": "l"}]}, {}, None)


def _spatial(writer: Writer) -> Sample:
    return Sample(
        {"a.parquet": writer},
        options=V3,
        rows=[{"c": bytes.fromhex("0101000000000000000000f03f0000000000000040")}],
        shown={"spark": "st_asbinary(c)", "duckdb": "st_aswkb(c)", "clickhouse": "wkb(c)"},
    )


def _variant(writer: Writer) -> Sample:
    shown = {"spark": "to_json(c)", "duckdb": "c::JSON::VARCHAR", "clickhouse": "toJSONString(c)"}
    return Sample({"a": writer}, options=V3, rows=[{"c": b'{"a":1}'}], shown=shown)


def _ignored(*writers: Writer) -> list[Sample]:
    return [Sample({"a": w}, options={"ignore_columns": ["c"]}, rows=[{"id": 1}, {"id": 2}]) for w in writers]


def _ignored_beside_a_list(value: Any, kind: pa.DataType) -> list[Sample]:
    """Spark reads a nested column with its row reader, whichever is asked for."""
    files = {"a": arrow({"id": [1], "l": [[1]], "c": pa.array([value], kind)})}
    return [Sample(files, options={"ignore_columns": ["c"]}, rows=[{"id": 1, "l": [1]}])]


def _beside_id(value: Any, kind: pa.DataType) -> Writer:
    return arrow({"id": [1, 2], "c": pa.array([value, None], kind)})


def _java_beside_id(schema: str, value: Any) -> Writer:
    return parquet_java(f"optional int32 id; {schema}", {"id": 1, "c": value}, {"id": 2})


def _duck_beside_id(value: str, options: str = "") -> Writer:
    return duck(f"SELECT unnest([1, 2]) AS id, {value} AS c", options)


def _pairs(outer: str, key: str) -> Writer:
    pair = f"repeated group key_value {{ {key} binary key (UTF8); optional int32 value; }}"
    return _java_beside_id(f"optional group c ({outer}) {{ {pair} }}", {"key_value": [{"key": "k", "value": 2}]})


_OLD_DECIMALS = edited(
    _one([D("0.01"), D("1.00"), D("2.00")], pa.decimal128(4, 2))["a.parquet"],
    written_by("parquet-mr version 1.8.2"),
    statistics({footers.MIN: None, footers.MAX: None, footers.OLD_MIN: b"\x00\xc8", footers.OLD_MAX: b"\x00\x64"}),
)
_ALL_NULL = edited(_one(_TEXTS)["a.parquet"], statistics({footers.NULL_COUNT: len(_TEXTS)}))
_TEXT_ROWS = [{"c": text} for text in _TEXTS]
_UUIDS = [str(uuid.UUID(int=n)) for n in (1, 2**127 - 1, 2**128 - 1)]
_ONE_UUID_EACH = {f"{text}.parquet": duck(f"SELECT '{text}'::UUID AS c") for text in _UUIDS[:2]}
_ID_ON_LIST = pa.schema([pa.field("c", pa.list_(pa.int32()), metadata={"PARQUET:field_id": "1"})])

# A cell has the worst that the engine does with any of its kind's samples.
SAMPLES: dict[str, list[Sample]] = {
    "timestamp_millis": [Sample(_one(_MOMENTS, pa.timestamp("ms")))],
    "timestamp_millis_utc": [Sample(_one(_MOMENTS, pa.timestamp("ms", "UTC")))],
    "timestamp_nanos": [Sample(_one([-1, None, 1700000000123456789], pa.timestamp("ns")), options=V3)],
    "timestamp_nanos_utc": [Sample(_one([-1, None, 1700000000123456789], pa.timestamp("ns", "UTC")), options=V3)],
    "timestamp_nanos_v2": [Sample(_one(_MOMENTS, pa.timestamp("ns")), forced=_column(ice.TimestampType()))],
    "timestamp_nanos_utc_v2": [
        Sample(_one(_MOMENTS, pa.timestamp("ns", "UTC")), forced=_column(ice.TimestamptzType()))
    ],
    "int96": [Sample({"a": _INT96})],
    "int96_v3": [Sample({"a": spark("SELECT timestamp'2024-02-29' AS c")}, options=V3)],
    "int96_far": [Sample({"a": _FAR}, options={"read_data": "always"})],
    "int96_far_suspect": [Sample({"a": _FAR})],
    "time": [Sample(_one([time(0), None, time(23, 59, 59, 999999)]))],
    "time_millis": [Sample(_one([time(0, 0, 1), None, time(23, 59, 59, 999000)], pa.time32("ms")))],
    "unsigned": [
        Sample(_one([0, None, most], kind))
        for kind, most in ((pa.uint8(), 255), (pa.uint16(), 65535), (pa.uint32(), 2**31 - 1))
    ],
    "unsigned_32_large": [
        Sample(_one([1, None, 2**31, 2**32 - 1], pa.uint32()), options={"engines": ["duckdb", "athena"]})
    ],
    "unsigned_64": [Sample(_one([0, None, 2**63 - 1], pa.uint64()), forced=_column(ice.LongType()))],
    "small_int_as_long": [
        Sample(files, existing=["CREATE TABLE {t} (c bigint)"])
        for files in (_one([-(2**15), None, 7], pa.int16()), {"a.parquet": duck("SELECT unnest([1, NULL, 7]) AS c")})
    ],
    "narrower_in_file": [
        Sample({"a.parquet": arrow({"c": pa.array(values, narrow)}), "b.parquet": arrow({"c": pa.array(values, wide)})})
        for values, narrow, wide in (
            ([0.5, None, 1.5], pa.float32(), pa.float64()),
            ([D("-1.50"), None, D("2.00")], pa.decimal128(9, 2), pa.decimal128(20, 2)),
        )
    ],
    # With a dictionary, and without.
    "decimal_bytes": [
        Sample(_java("optional binary c (DECIMAL(7,2));", *[b"\xff\x7f", None, b"\x00\x00\x05"] * times))
        for times in (20, 1)
    ],
    "decimal_signed_bounds": [Sample({"a.parquet": _OLD_DECIMALS})],
    "uuid": [Sample({"a.parquet": duck(f"SELECT unnest({_UUIDS})::UUID AS c")})],
    "json": [Sample({"a.parquet": duck("SELECT unnest(['1', '[2]', NULL])::JSON AS c")})],
    "enum": [Sample(_java("optional binary c (ENUM);", *["on", None, "off"] * 20))],
    "bson": [Sample(_java("optional binary c (BSON);", *[b"\x05\0\0\0\0", None] * 20))],
    "binary_long": [Sample(_one([b"a" * 20, None, b"b" * 20]))],
    "nan_counted": [Sample(_one([1.0, float("nan"), None, 2.0]), options={"read_data": "always"})],
    "null_type": [Sample({"a.parquet": arrow({"id": [1, 2], "c": pa.nulls(2)})}, options=V3)],
    "variant": [
        _variant(duck("SELECT {'a': 1}::VARIANT AS c")),
        _variant(spark("""SELECT parse_json('{"a": 1}') AS c""")),
    ],
    "spatial": [_spatial(_POINT), _spatial(edited(_POINT, as_geography))],
    "list_two_level": [
        Sample(_java("optional group c (LIST) { repeated int32 array; }", {"array": [1, 2]}, {"array": [3]}))
    ],
    "list_hive": [
        Sample({"a": spark("SELECT array(1, NULL) AS c", **{"spark.sql.parquet.writeLegacyFormat": "true"})}),
        Sample(
            _java(
                "optional group c (LIST) { repeated group bag { optional int32 array_element; } }",
                *({"bag": [{"array_element": 1}, {}]}, {}, None),
            )
        ),
    ],
    "map_hive": [Sample(_map("map (MAP_KEY_VALUE)", "required"))],
    "map_optional_keys": [
        Sample(_map("key_value", "optional"), rows=[{"c": [("k", 2), ("l", None)]}, {"c": []}, {"c": None}])
    ],
    "ids_on_structs_only": [
        Sample(
            {"a.parquet": arrow(pa.table({"c": [[1, 2], [3]]}, _ID_ON_LIST))},
            forced=_column(ice.ListType(2, ice.IntegerType(), element_required=False)),
        )
    ],
    "reserved_name": [Sample({"a.parquet": arrow({"id": [1, 2], "_file": ["mine", None], "_pos": [7, 8]})})],
    "other_name": [
        Sample(
            {"a": arrow({"id": [1], "c": ["x"]}), "b": arrow({"id": [2], "old": ["y"]})},
            options={"column_aliases": {"c": ["old"]}},
            rows=[{"id": 1, "c": "x"}, {"id": 2, "c": "y"}],
        )
    ],
    "required_folder_column": [
        Sample({"k=7/a.parquet": ids(1)}, existing=["CREATE TABLE {t} (id bigint, k int NOT NULL) PARTITIONED BY (k)"])
    ],
    "deletion_vector": [
        Sample(
            {
                ".": _delta(
                    f"{_CREATE} ({VECTORS}) AS SELECT id FROM range(0, 9, 1, 1)", "DELETE FROM {t} WHERE id % 4 = 0"
                )
            },
            options={**DELTA, **V3},
            rows=[{"id": n} for n in range(9) if n % 4],
        )
    ],
    "double_folder_column": [
        Sample(
            {"k=9.9/a.parquet": ids(1)},
            existing=["CREATE TABLE {t} (id bigint, k double) PARTITIONED BY (k)"],
            rows=[{"id": 1, "k": 9.9}],
        )
    ],
    "partition_before_1970": [
        Sample(_one([datetime(1969, 12, 31, 23, 59)]), options={"partition_fields": [f"{unit}(c)"]})
        for unit in ("month", "day")
    ],
    "partition_uuid": [Sample(_ONE_UUID_EACH, options={"partition_fields": ["c"]})],
    "partition_uuid_bucket": [Sample(_ONE_UUID_EACH, options={"partition_fields": ["bucket(c, 1000)"]})],
    "path_colon": [Sample({"12:30.parquet": ids(1)})],
    # A local file with a scheme stands in for an object.
    "path_query": [Sample({f"a{mark}b": _one([1])["a.parquet"]}, forced=_column(ice.LongType())) for mark in "?#"],
    "path_bare": [Sample({f"a{mark}b.parquet": ids(1)}) for mark in "?#"],
    "ignored_unsigned": _ignored(
        _beside_id(2**64 - 1, pa.uint64()), _beside_id(2**32 - 1, pa.uint32()), _beside_id(time(1), pa.time64("us"))
    )
    + _ignored_beside_a_list(1, pa.uint8()),
    "ignored_foreign": _ignored(
        _beside_id(time(1), pa.time32("ms")),
        _beside_id(1, pa.time64("ns")),
        _beside_id(D(1), pa.decimal256(50, 0)),
        _duck_beside_id("INTERVAL 1 day"),
    )
    + _ignored_beside_a_list(time(1), pa.time32("ms")),
    "ignored_arrow": _ignored(
        _beside_id(None, pa.null()),
        _beside_id(1, pa.timestamp("us", "Europe/Paris")),
        _beside_id(1, pa.duration("us")),
        _pairs("MAP", "optional"),
    ),
    "ignored_variant": _ignored(_duck_beside_id("{'a': 1}::VARIANT")),
    "ignored_half": _ignored(
        _beside_id(1.0, pa.float16()), _duck_beside_id("'POINT(1 2)'::GEOMETRY", "GEOPARQUET_VERSION 'V2'")
    ),
    "ignored_bson": _ignored(
        _java_beside_id("optional binary c (BSON);", b"\x05\0\0\0\0"), _pairs("MAP_KEY_VALUE", "required")
    ),
    "boolean_rle": [Sample(_encoded([True, None, False], "RLE"))],
    "delta_byte_array": [Sample(_encoded(texts, "DELTA_BYTE_ARRAY")) for texts in (_TEXTS, _NO_TEXTS)],
    "delta_length_byte_array": [Sample(_encoded(texts, "DELTA_LENGTH_BYTE_ARRAY")) for texts in (_TEXTS, _NO_TEXTS)],
    "byte_stream_split": [Sample(_encoded([0.5, None, 1.5], "BYTE_STREAM_SPLIT"))],
    "binary_bloom_filter": [
        Sample(_one([b"\x01\xff", None] * 8, kind, **_BLOOM)) for kind in (pa.binary(), pa.binary(2))
    ],
    "narrow_bloom_filter": [
        Sample({**_one([1, None, 7], narrow, **_BLOOM), "b.parquet": arrow({"c": pa.array([9], wide)})})
        for narrow, wide in ((pa.int32(), pa.int64()), (pa.float32(), pa.float64()))
    ],
    "narrow_bloom_filter_suspect": [
        Sample(
            _one([9], pa.int64()),
            existing=[
                "CREATE TABLE {t} (c int) TBLPROPERTIES ('write.parquet.bloom-filter-enabled.column.c' = 'true')",
                "INSERT INTO {t} SELECT /*+ COALESCE(1) */ explode(array(1, 7))",
            ],
            rows=[{"c": 1}, {"c": 7}, {"c": 9}],
        )
    ],
    "codec_rare": [Sample(_one([1, None], compression="brotli"))],
    "codec_old_lz4": [_from("pyarrow-0.15.1-lz4")],
    "orc": [Sample({"a.orc": orc(pa.Table.from_pylist(_NAMED))}, existing=_PLAIN)],
    "avro": [Sample({"a.avro": avro({"id": "long", "name": ["null", "string"]}, _NAMED)}, existing=_PLAIN)],
    "bounds_wrong": [_from("pyarrow-3.0.0-decimal-inverted"), _from("parquet-rs-5.0.0-text", options=_READ)],
    "bounds_suspect": [_from("pyarrow-3.0.0-decimal"), _from("pyarrow-10.0.1-dictionary-chunks")],
    "null_count_wrong": [
        _from("pyarrow-4.0.1-dictionary-nulls", options=_READ),
        Sample({"a.parquet": _ALL_NULL}, options=_READ, rows=_TEXT_ROWS),
    ],
    "null_count_suspect": [_from("pyarrow-4.0.1-dictionary-nulls"), Sample({"a.parquet": _ALL_NULL}, rows=_TEXT_ROWS)],
    "julian": [_from("spark-2.4.8-old", rows=_DAYS)],
    "julian_suspect": [_from("spark-4.1.4-legacy-int96", rows=_NOONS)],
    "arrow_zone": [_noted(_MOMENTS, pa.timestamp("us", "Europe/Paris"))],
    "arrow_duration": [_noted([1, None, 2], pa.duration("us"))],
    "arrow_type": [_noted(_TEXTS, pa.string_view()), _noted([D("1.50"), None], pa.decimal256(9, 2))],
    "arrow_dictionary": [
        Sample({"a.parquet": arrow({"c": pa.array(_TEXTS).dictionary_encode()}), "b.parquet": arrow({"c": _TEXTS})})
    ],
}
