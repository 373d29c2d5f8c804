"""A real Hive metastore, and a Spark session that makes and reads tables in it."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.sql.classic.dataframe import DataFrame

from .site import Site, tool
from .values import Row, rows_of

_START_SECONDS = 180


@contextmanager
def metastore(site: Site) -> Iterator[str]:
    """Runs an empty one on loopback, and gives its URI."""
    folder = site.folder / "metastore"
    folder.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen([tool("hive-metastore"), str(port), folder], stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the metastore did not start: {(folder / 'log').read_text()}")
            time.sleep(0.2)
        yield f"thrift://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class HiveSpark:
    """A second session in the one JVM. Its catalog is the metastore, and it has Delta's extension."""

    def __init__(self, site: Site, uri: str) -> None:
        self._main, jvm = site.spark.session, site.spark.jvm
        settings = {
            "spark.sql.catalogImplementation": "hive",
            "hive.metastore.uris": uri,
            "hive.exec.dynamic.partition.mode": "nonstrict",
            "hive.exec.scratchdir": str(site.folder / "hive-scratch"),
            "spark.sql.defaultCatalog": "spark_catalog",
            "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.databricks.delta.snapshotPartitions": "1",
        }
        builder = jvm.org.apache.spark.sql.classic.SparkSession.builder()
        for name, value in settings.items():
            builder.config(name, value)
        self._session = builder.withExtensions(jvm.io.delta.sql.DeltaSparkSessionExtension()).create()

    def run(self, *statements: str) -> None:
        for statement in statements:
            self._session.sql(statement)

    def rows(self, table: str, through_serde: bool = False) -> list[Row]:
        """Spark's own readers take all partitions for the table's format. Hive's SerDes go by each partition's."""
        for name in ("Parquet", "Orc"):
            self._session.conf().set(f"spark.sql.hive.convertMetastore{name}", not through_serde)
        self.run(f"REFRESH TABLE {table}")
        return rows_of(DataFrame(self._session.sql(f"SELECT * FROM {table}"), self._main).toArrow())
