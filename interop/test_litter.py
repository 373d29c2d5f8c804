"""What else lies in a lake: markers, odd names, links, broken files, and the tables of other formats."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from harness.judge import spark_fails
from harness.lake import Lake, check, each, write
from harness.writers import arrow, ids, link, raw, spark

ODD = [
    "a b",
    "a%20b",
    "a%2Fb",
    "a+é😀",
    "a#b",
    "a?b",
    "a[1]",
    "a{x}",
    "a*b",
    "a,b",
    "a'b",
    "a\\b",
    "a;b",
    "a=b",
    "${a}",
]


def foreign(name, marker, data="part-0.parquet"):
    files = {data: ids(1)} | ({marker: raw(b"{}")} if marker else {})
    errors = {path: "foreign_table" for path in files if path[0] not in "._"}
    return Lake(f"a folder of {name} is refused", files, errors=errors, says="so it belongs to a table of")


def summary_file(path):
    """As Dask and old Spark leave it: a footer alone, whose row groups lie in other files."""
    footer = pq.read_metadata(path.with_name("part-0"))
    footer.set_file_path("part-0")
    footer.write_metadata_file(path)


def encrypted(path):
    ids(1)(path)
    path.write_bytes(b"PARE" + path.read_bytes()[4:-4] + b"PARE")


LAKES = [
    Lake("the markers and checksums of a Spark job are skipped", {"": spark("SELECT 1L AS id")}, "id long"),
    Lake(
        "hidden files and placeholders are skipped, also when they are Parquet",
        {
            "part-0": ids(1),
            "_metadata": summary_file,
            "_temporary/0/part-1": ids(2),
            ".spark-staging-1/k=1/part-2": ids(3),
            "_tmp.000000_0": ids(4),
            ".DS_Store": raw(b"\0\0\0\1Bud1"),
            "day_$folder$": raw(),
        },
        "id long",
        skipped=("_", ".", "day_"),
    ),
    Lake(
        "a summary file under another name does not double the rows",
        {"part-0": ids(1), "summary": summary_file},
        "id long",
        errors={"summary": "corrupt_file"},
    ),
    Lake(
        "a file without rows is skipped, and does not shape the table",
        {"a": ids(1), "empty": arrow({"id": pa.array([], pa.string()), "u": pa.array([], pa.uint64())})},
        "id long",
        skipped=("empty",),
    ),
    Lake(
        "files that are not data fail alone",
        {"a": ids(1), "zero": raw(), "magic": raw(b"PAR1"), "notes.txt": raw(b"id\n1\n" * 9), "secret": encrypted},
        "id long",
        errors={
            "zero": "corrupt_file",
            "magic": "corrupt_file",
            "notes.txt": "unknown_format",
            "secret": "encrypted_file",
        },
    ),
    Lake(
        "excluded paths are skipped",
        {"a": ids(1), "a.bak": ids(1), "old/b": ids(2)},
        "id long",
        {"exclude": ["*.bak", "**/old/**"]},
        skipped=("a.bak", "old"),
    ),
    Lake(
        "odd characters in files and folders reach the engines as they are",
        {f"{name.replace('=', '')}/{name}": ids(1) for name in ODD},
        "id long",
    ),
    Lake("a colon in a local name warns", {"12:30": ids(1)}, "id long", warns="colon", readers=spark_fails("URI")),
    Lake(
        "links to files are files",
        {"_store/real": ids(1), "a": link("_store/real"), "gone": link("_store/nothing")},
        "id long",
        errors={"gone": "file_not_found"},
        skipped=("_store",),
    ),
    Lake(
        "a link back up does not register files again",
        {"d/a": ids(1), "d/up": link("..")},
        "id long",
        skipped=("d/up",),
    ),
    Lake(
        "a link beside the folder that it names does not double the rows",
        {"2024/a": ids(1), "latest": link("2024")},
        "id long",
        skipped=("latest",),
    ),
    Lake(
        "a link beside the file that it names does not double the rows",
        {"part-0": ids(1), "latest": link("part-0")},
        "id long",
        skipped=("latest",),
    ),
    Lake(
        "odd characters in column names are part of the name",
        {"a": arrow({"a.b": [1], "x y": [2], "1é": [3], "q`'\"": [4], "select": [5], "s": [{"p.q": 6, " r": 7}]})},
        "a.b long, x y long, 1é long, q`'\" long, select long, s struct<p.q long,  r long>",
    ),
    Lake(
        "the index of a pandas frame is a column like any other",
        {"a": lambda path: pd.DataFrame({"v": [1.5, 2.5, 3.5]}, index=[7, 3, 4]).to_parquet(path)},
        "v double, __index_level_0__ long",
    ),
    Lake(
        "names that differ only in case are refused",
        {"a": arrow({"id": [1], "ID": [2]})},
        errors={"a": "schema_incompatible"},
        says='"ID" differs only in case from "id"',
    ),
    Lake(
        "a dotted name beside the nested column that it spells is refused",
        {"a": arrow({"a.b": [1], "a": [{"b": 2}]})},
        errors={"a": "schema_incompatible"},
        says='"a.b" would be both a nested column and a name with a dot',
    ),
    foreign("Delta Lake", "_delta_log/00000000000000000000.json"),
    foreign("Hudi", ".hoodie/hoodie.properties", "k=1/part-0.parquet"),
    foreign("a Spark stream", "_spark_metadata/0"),
    foreign("Hive ACID", "", "k=1/delta_0000001_0000001_0000/bucket_00000"),
    foreign("compacted Hive ACID", "", "base_0000005/bucket_00000"),
    foreign("another Iceberg table", "metadata/00001-1.metadata.json", "data/part-0.parquet"),
    Lake(
        "a folder that is merely called metadata is data",
        {"metadata/a": ids(1), "base_camp/a": ids(2)},
        "id long",
    ),
]


@each(LAKES)
def test_lake(site, lakes, about):
    check(site, lakes[about])


def test_a_pattern_that_hides_the_log_does_not_hide_the_table(site):
    folder = site.folder / "hidden_log"
    write(folder, {"t/_delta_log/00000000000000000000.json": raw(b"{}"), "t/k=1/a.parquet": ids(1)})
    patterns = {"by_suffix": "{t}/**/*.parquet", "from_inside": "t/k=1/*.parquet"}
    resources = {key: {"path_pattern": f"{folder}/{p}", "table": f"hidden_log.{key}"} for key, p in patterns.items()}
    for outcome in site.apply("hidden_log", resources).values():
        assert [row["code"] for row in outcome.errors.values()] == ["foreign_table"]
