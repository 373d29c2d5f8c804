"""Spark makes tables in a real Hive metastore, and each migrated table equals Spark's read of its source."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from harness.hive import HiveSpark, metastore
from harness.site import Outcome, Site, diagnostics
from harness.values import assert_same_rows, describe, rows_of
from hive_metastore import ttypes
from pyiceberg.catalog.hive import HiveCatalog

COLUMNS = """Id bigint COMMENT 'the key', Tiny tinyint, Price decimal(9,2), Name varchar(9), Day date, At timestamp,
  Raw binary, Tags array<string>, Attrs map<string,int>, Home struct<Zip:int,City:string>"""
ROWS = """SELECT id, id, id / 4, nullif('n' || id, 'n1'), date_from_unix_date(int(id)),
  timestamp_millis(id * 1001), binary('b' || id), array('t', NULL), map('k', id),
  named_struct('Zip', id, 'City', 'c') FROM range(3)"""
DAYS = "INSERT INTO {t} VALUES (1, 'a'), (2, 'b'), (3, 'c')"


def typed(clause: str) -> list[str]:
    return [f"CREATE TABLE {{t}} ({COLUMNS}) {clause}", f"INSERT INTO {{t}} {ROWS}"]


def through_serde(statements: list[str]) -> list[str]:
    """Has Hive's own writers make the files."""
    settings = [f"spark.sql.hive.convertMetastore{name}" for name in ("Parquet", "Orc")]
    return [*(f"SET {s} = false" for s in settings), *statements, *(f"RESET {s}" for s in settings)]


# {t} is the table, and {at} a folder of its own outside the database's.
TABLES = {
    "hive_parquet": typed("STORED AS PARQUET"),
    "hive_orc": typed("STORED AS ORC"),
    "hive_avro": [
        "CREATE TABLE {t} (Id bigint, Name string, Price decimal(9,2)) PARTITIONED BY (p string) STORED AS AVRO",
        "INSERT INTO {t} VALUES (1, 'x', 1.5, 'a'), (2, NULL, NULL, 'b')",
    ],
    "by_parquet_serde": through_serde(typed("STORED AS PARQUET")),
    "by_orc_serde": through_serde(typed("STORED AS ORC")),
    "spark_parquet": typed("USING parquet"),
    "empty": ["CREATE TABLE {t} (id int, at timestamp) PARTITIONED BY (day date) STORED AS ORC"],
    "odd_values": [
        "CREATE TABLE {t} (id int) PARTITIONED BY (Text string, n int, day date, at timestamp) STORED AS PARQUET",
        """INSERT INTO {t} VALUES (1, 'a/b=c %41:+é', -1, date'2024-02-29', timestamp'2024-02-29 01:02:03.5'),
          (2, NULL, NULL, NULL, NULL), (3, '007', 7, date'1969-12-31', timestamp'1969-12-31 00:00:00')""",
    ],
    "spark_partitions": [
        "CREATE TABLE {t} (Id int, Part string) USING orc PARTITIONED BY (Part) LOCATION '{at}/a b%20'",
        DAYS,
        "ALTER TABLE {t} DROP PARTITION (Part = 'b')",
    ],
    "spark_folders": [
        "SET spark.sql.hive.manageFilesourcePartitions = false",
        "CREATE TABLE {t} (Id int, Part string) USING parquet PARTITIONED BY (Part)",
        DAYS,
        "RESET spark.sql.hive.manageFilesourcePartitions",
    ],
    "spark_buckets": ["CREATE TABLE {t} (id int, p string) USING parquet CLUSTERED BY (id) INTO 4 BUCKETS", DAYS],
    "hive_buckets": [
        "CREATE TABLE {t} (id int) PARTITIONED BY (p string) CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC",
        DAYS,
    ],
    "mixed_formats": [
        "CREATE TABLE {t} (id int) PARTITIONED BY (p string) STORED AS PARQUET",
        "INSERT INTO {t} VALUES (1, 'parquet')",
        "INSERT OVERWRITE DIRECTORY '{at}' USING orc SELECT 2 AS id",
        "ALTER TABLE {t} ADD PARTITION (p = 'orc') LOCATION '{at}'",
    ],
    "other_case": [
        "INSERT OVERWRITE DIRECTORY '{at}/1' USING parquet SELECT 1 AS ID, 'x' AS userName, 0 AS undeclared",
        "INSERT OVERWRITE DIRECTORY '{at}/2' USING parquet SELECT 'y' AS USERNAME, 2 AS id",
        "CREATE TABLE {t} (username string, id int, later date) PARTITIONED BY (p int) STORED AS PARQUET",
        "ALTER TABLE {t} ADD PARTITION (p = 1) LOCATION '{at}/1' PARTITION (p = 2) LOCATION '{at}/2' PARTITION (p = 3)",
    ],
    "moving": ["CREATE TABLE {t} (id int) PARTITIONED BY (p string) STORED AS PARQUET LOCATION '{at}/t'", DAYS],
    "delta": [
        "CREATE TABLE {t} (Id int, p string) USING delta PARTITIONED BY (p)",
        DAYS,
        "INSERT OVERWRITE {t} VALUES (4, 'a'), (5, NULL)",
    ],
}
REFUSED: dict[str, tuple[str, list[str]]] = {
    "acid": ("is an ACID table", []),
    "text": ("holds text files", ["CREATE TABLE {t} (id int, p string) STORED AS TEXTFILE"]),
    "json": ("has the format json", ["CREATE TABLE {t} (id int, p string) USING json"]),
    "twice": (
        "p=a and p=b both at",
        [
            "CREATE TABLE {t} (id int) PARTITIONED BY (p string) STORED AS PARQUET",
            "ALTER TABLE {t} ADD PARTITION (p = 'a') LOCATION '{at}' PARTITION (p = 'b') LOCATION '{at}'",
        ],
    ),
    "over_delta": (
        "belongs to a table of Delta Lake",
        ["CREATE TABLE {t} (id int) PARTITIONED BY (p string) STORED AS PARQUET LOCATION '{at}/../hive/delta'"],
    ),
}
# Hive before 2.0 wrote no names into ORC files, so engines read them by position.
NAMELESS = [
    "INSERT OVERWRITE DIRECTORY '{at}' USING orc SELECT 1 AS _col0, 2 AS _col1",
    "CREATE TABLE {t} (a int, b int) STORED AS ORC LOCATION '{at}'",
]


@dataclass
class Legacy:
    """The database `legacy` of the metastore, which goes to the namespace `migrated`."""

    site: Site
    uri: str
    spark: HiveSpark

    @property
    def folder(self) -> Path:
        return self.site.folder / "legacy"

    @property
    def arguments(self) -> dict[str, Any]:
        source = {"type": "hive", "uri": self.uri, "table_pattern": "legacy.{t}"}
        return {"metastore": source, "table": "migrated.{t}", "mode": "mirror", "source_time_zone": "UTC"}

    def run(self, name: str, *statements: str) -> None:
        at = str(self.folder / name)
        self.spark.run(*(s.replace("{t}", f"legacy.{name}").replace("{at}", at) for s in statements))

    def finish_as_hive_would(self) -> None:
        """Spark's SQL has no way to give a partition a format, or to make an ACID table."""
        with HiveCatalog("legacy", uri=self.uri)._client as hive:
            orc = hive.get_table_req(ttypes.GetTableRequest("legacy", "hive_orc")).table
            partition = hive.get_partition("legacy", "mixed_formats", ["orc"])
            for name in ("inputFormat", "outputFormat", "serdeInfo"):
                setattr(partition.sd, name, getattr(orc.sd, name))
            hive.alter_partition("legacy", "mixed_formats", partition)
            orc.sd.location = None
            parameters = {"transactional": "true", "transactional_properties": "insert_only"}
            acid = ttypes.Table("acid", "legacy", sd=orc.sd, tableType="MANAGED_TABLE", parameters=parameters)
            hive.create_table_req(ttypes.CreateTableRequest(acid, processorCapabilities=["HIVEMANAGEDINSERTWRITE"]))

    def apply(self) -> Outcome:
        return self.site.apply("metastore", {"legacy": self.arguments})["legacy"]

    def assert_equal(self, name: str) -> None:
        rows = self.spark.rows(f"legacy.{name}", through_serde=name == "mixed_formats")
        assert rows or name == "empty"
        table = self.site.catalog.load_table(f"migrated.{name}")
        columns = table.schema().as_struct()
        assert not rows or [field.name for field in columns.fields] == list(rows[0])
        assert_same_rows("Spark", self.site.spark.rows(f"FROM migrated.{name}", vectorised=None), rows, columns)
        if all(task.file.file_format == "PARQUET" for task in table.scan().plan_files()):
            assert_same_rows("PyIceberg", rows_of(table.scan().to_arrow()), rows, columns)

    def audit(self, *excluded: str) -> list[str]:
        workdir = self.site.workdir("metastore_audit")
        workdir.mkdir(exist_ok=True)
        block = {**self.arguments, "exclude": list(excluded), "read_data": "always"}
        (workdir / "audit.tf.json").write_text(json.dumps({"data": {"iceberg_registration_audit": {"all": block}}}))
        none = {"none": {**self.arguments, "count": 0}}
        assert not diagnostics(self.site.terraform("metastore_audit", none, "apply", "-auto-approve"), "error")
        result = json.loads((workdir / "terraform.tfstate").read_text())["resources"][0]["instances"][0]["attributes"]
        assert set(result["tables"]) == {f"migrated.{name}" for name in TABLES}
        return [str(finding) for finding in result["findings"]]


@pytest.fixture(scope="module")
def legacy(site: Site) -> Iterator[Legacy]:
    with metastore(site) as uri:
        legacy = Legacy(site, uri, HiveSpark(site, uri))
        legacy.spark.run(f"CREATE DATABASE legacy LOCATION '{legacy.folder}/hive'")
        for name, statements in (TABLES | {name: made for name, (_, made) in REFUSED.items()}).items():
            legacy.run(name, *statements)
        legacy.finish_as_hive_would()
        legacy.run("nameless", *NAMELESS)
        legacy.run("seen", "CREATE VIEW {t} AS SELECT id FROM legacy.moving")
        yield legacy


@pytest.fixture(scope="module")
def migrated(legacy: Legacy) -> Outcome:
    return legacy.apply()


@pytest.mark.parametrize("name", TABLES)
def test_a_table_equals_its_source(legacy, migrated, name):
    assert f"migrated.{name}" not in migrated.refused, migrated.refused[f"migrated.{name}"]
    assert not [row for row in migrated.errors.values() if row["table"] == f"migrated.{name}"]
    legacy.assert_equal(name)
    assert legacy.site.catalog.load_table(f"migrated.{name}").properties["gc.enabled"] == "false"


def test_the_declaration_is_kept(site, migrated):
    schema = site.catalog.load_table("migrated.hive_parquet").schema()
    assert schema.find_field("Id").doc == "the key"
    assert describe(schema.as_struct()) == (
        "struct<Id long, Tiny int, Price decimal(9,2), Name string, Day date, At timestamptz, Raw binary, "
        "Tags list<string>, Attrs map<string,int>, Home struct<Zip int, City string>>"
    )
    for name, fields in {"empty": ["day"], "hive_buckets": ["p"], "spark_buckets": []}.items():
        assert [field.name for field in site.catalog.load_table(f"migrated.{name}").spec().fields] == fields


def test_what_is_not_taken_is_named(site, migrated):
    assert set(migrated.refused) == {f"migrated.{name}" for name in REFUSED}
    for name, (cause, _) in REFUSED.items():
        assert cause in migrated.refused[f"migrated.{name}"]
        assert not site.catalog.table_exists(f"migrated.{name}")
    assert "1 view (legacy.seen)" in " ".join(migrated.warnings.split("\n"))
    strays = [Path(file).parent.name for file, row in migrated.errors.items() if row["code"] == "not_a_partition"]
    assert strays == ["Part=b"]
    [nameless] = [row for row in migrated.errors.values() if row["table"] == "migrated.nameless"]
    assert "none of the columns" in nameless["error"]


def test_mirror_follows_and_the_audit_passes(legacy, migrated):
    shutil.copytree(legacy.folder / "moving/t/p=b", legacy.folder / "moving/new")
    legacy.run(
        "moving",
        "ALTER TABLE {t} DROP PARTITION (p = 'a')",
        "ALTER TABLE {t} PARTITION (p = 'b') SET LOCATION '{at}/new'",
        "ALTER TABLE {t} PARTITION (p = 'c') RENAME TO PARTITION (p = 'd')",
        "ALTER TABLE {t} ADD COLUMNS (Note string)",
        "INSERT INTO {t} VALUES (4, 'new', 'e')",
    )
    legacy.run("delta", "INSERT INTO {t} VALUES (6, 'c')", "DELETE FROM {t} WHERE Id = 4")
    legacy.run("empty", "INSERT INTO {t} VALUES (1, timestamp'2024-02-29 01:02:03', date'2024-02-29')")
    unwanted = [f"legacy.{name}" for name in (*REFUSED, "nameless")]
    unwanted += [f"{legacy.folder}/{old}/" for old in ("spark_partitions/*/Part=b", "moving/t/p=a", "moving/t/p=b")]
    assert legacy.audit(*unwanted)

    legacy.apply()

    for name in ("moving", "delta", "empty"):
        legacy.assert_equal(name)
    assert not legacy.audit(*unwanted)
