"""Delta tables as their own two implementations write and read them: `deltalake` and delta-spark."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder
from pyspark.sql.classic.dataframe import DataFrame

from .site import Site, diagnostics
from .values import Row, assert_same_rows, rows_of

DELTA = {"table_logs": ["delta"]}
MIRROR = {**DELTA, "mode": "mirror", "max_shrink_percent": 100}
VECTORS = "'delta.enableDeletionVectors' = 'true'"
_SETTINGS = {
    "spark.sql.defaultCatalog": "spark_catalog",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.databricks.delta.retentionDurationCheck.enabled": "false",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "1",
}


class DeltaSpark:
    """A second session in the one JVM, so that Delta's extension has no part in how Iceberg tables are read."""

    def __init__(self, main: Any) -> None:
        self._main, jvm = main, main._jvm
        builder = jvm.org.apache.spark.sql.classic.SparkSession.builder()
        self._session = builder.withExtensions(jvm.io.delta.sql.DeltaSparkSessionExtension()).create()
        for name, value in _SETTINGS.items():
            self._session.conf().set(name, value)

    def run(self, folder: Path, *statements: str) -> None:
        """{t} is the table in the folder."""
        for statement in statements:
            self._session.sql(statement.replace("{t}", f"delta.`{folder}`"))

    def rows(self, folder: Path) -> list[Row]:
        return rows_of(DataFrame(self._session.sql(f"SELECT * FROM delta.`{folder}`"), self._main).toArrow())

    def forget(self) -> None:
        """Delta keeps each table's state, also after its folder was deleted."""
        self._main._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()


@cache
def delta_spark(site: Site) -> DeltaSpark:
    return DeltaSpark(site.spark.session)


def read(folder: Path, version: int | None = None) -> list[Row]:
    """Through DataFusion, since `to_pyarrow_table` knows neither deletion vectors nor column mapping."""
    query = QueryBuilder().register("t", DeltaTable(folder, version=version))
    return rows_of(pa.table(query.execute("SELECT * FROM t").read_all()))


def assert_holds(site: Site, name: str, rows: list[Row]) -> None:
    """Spark and PyIceberg read these rows, and the table has no column beside theirs."""
    table = site.catalog.load_table(name)
    columns = table.schema().as_struct()
    assert not rows or [field.name for field in columns.fields] == list(rows[0])
    assert_same_rows("Spark", site.spark.rows(f"SELECT * FROM {name}", vectorised=None), rows, columns)
    assert_same_rows("PyIceberg", rows_of(table.scan().to_arrow()), rows, columns)


def audit(site: Site, name: str, resources: dict[str, dict[str, Any]]) -> list[str]:
    """The findings of an audit of each resource's source."""
    kept = ("path_pattern", "table", "table_logs", "source_time_zone")
    blocks = {key: {k: v for k, v in arguments.items() if k in kept} for key, arguments in resources.items()}
    workdir = site.workdir(f"{name}_audit")
    workdir.mkdir(exist_ok=True)
    (workdir / "audit.tf.json").write_text(json.dumps({"data": {"iceberg_registration_audit": blocks}}))
    none = {"none": {"path_pattern": "none/**", "table": "none.none", "count": 0}}
    assert not diagnostics(site.terraform(f"{name}_audit", none, "apply", "-auto-approve"), "error")
    state = json.loads((workdir / "terraform.tfstate").read_text())
    results = [r["instances"][0]["attributes"] for r in state["resources"] if r["mode"] == "data"]
    assert len(results) == len(resources)
    return [str(finding) for result in results for finding in result["findings"]]
