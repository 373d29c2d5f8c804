"""Spark's snapshot procedure in local mode, speaking the protocol that bench/peer.go describes.

It takes each folder for the table of that name in the database BENCH_DATABASE of the Hive metastore BENCH_METASTORE.
"""

import functools
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from pyspark.sql import SparkSession

# Several tables are under way at once, so that one's commit overlaps another's reads.
TABLES_AT_ONCE = 2 * (os.cpu_count() or 1)


def start() -> SparkSession:
    catalog = "spark.sql.catalog.default"
    settings: dict[str, bool | float | int | str | None] = {
        "spark.master": f"local[{TABLES_AT_ONCE}]",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.catalogImplementation": "hive",
        "spark.hadoop.hive.metastore.uris": os.environ["BENCH_METASTORE"],
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        catalog: "org.apache.iceberg.spark.SparkCatalog",
        f"{catalog}.type": "jdbc",
        f"{catalog}.uri": f"jdbc:sqlite:{os.environ['BENCH_CATALOG']}?busy_timeout=60000",
        f"{catalog}.warehouse": os.environ["BENCH_WAREHOUSE"],
        f"{catalog}.cache-enabled": "false",
    }
    return SparkSession.Builder().config(map=settings).getOrCreate()


def snapshot(spark: SparkSession, namespace: str, folder: str) -> None:
    table = os.path.basename(folder)
    spark.sql(
        f"CALL default.system.snapshot(source_table => 'spark_catalog.{os.environ['BENCH_DATABASE']}.{table}', "
        f"table => 'default.{namespace}.{table}', parallelism => {os.environ['BENCH_READS']})"
    ).collect()


def main() -> None:
    spark = start()
    with ThreadPoolExecutor(TABLES_AT_ONCE) as pool:
        for line in sys.stdin:
            _, namespace, *folders = line.rstrip("\n").split("\t")
            spark.sql(f"CREATE NAMESPACE default.{namespace}")
            list(pool.map(functools.partial(snapshot, spark, namespace), folders))
            print("done 0", flush=True)
    spark.stop()


if __name__ == "__main__":
    main()
