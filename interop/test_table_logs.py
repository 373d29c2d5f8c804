"""Delta tables and a streaming sink that change between applies, as stories that share each apply."""

import os
import shutil
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from deltalake import DeltaTable, Field, Schema, write_deltalake
from harness import delta
from harness.judge import Readers, judge_others
from harness.story import Story, tell
from harness.values import describe, rows_of


def append(s: Story, *ids):
    data = pa.table({"id": pa.array(ids, pa.int64()), "k": ["ab"[n % 2] for n in ids]})
    write_deltalake(s.folder, data, mode="append", partition_by=["k"])


def equals(s: Story, rows, **others):
    assert (s.outcome.refused, s.outcome.errors) == ({}, {})
    delta.assert_holds(s.site, s.table, rows)
    judge_others(s.site.others.all(), s.load(), [rows], Readers(others=others))


def an_empty_table_is_created_as_it_is_declared(s: Story):
    s.options = delta.DELTA
    fields = [Field("id", "long", nullable=False, metadata={"comment": "The key"}), Field("k", "string")]
    DeltaTable.create(s.folder, Schema(fields), partition_by=["k"])
    yield
    table = s.load()
    assert describe(table.schema().as_struct()) == "struct<id long!, k string>"
    assert table.schema().find_field("id").doc == "The key"
    assert [field.name for field in table.spec().fields] == ["k"]
    append(s, 1, 2)
    yield
    equals(s, delta.read(s.folder))


def append_refuses_a_removal_and_mirror_follows_it(s: Story):
    s.options = delta.DELTA
    append(s, 1, 2, 3)
    yield
    before = delta.read(s.folder)
    DeltaTable(s.folder).delete("id = 1")
    yield
    assert "mirror" in s.outcome.refused[s.table]
    delta.assert_holds(s.site, s.table, before)
    s.options = delta.MIRROR
    yield
    equals(s, delta.read(s.folder))


def as_of_picks_a_version_whatever_the_times_of_its_files(s: Story):
    append(s, 1, 2)
    append(s, 3)
    DeltaTable(s.folder).delete("id = 1")
    for version, commit in enumerate(sorted((s.folder / "_delta_log").glob("*.json"))):
        os.utime(commit, (0, datetime(2024, 1, 1 + version, tzinfo=UTC).timestamp()))
    s.options = {**delta.MIRROR, "as_of": "2024-01-02T12:00:00Z"}
    yield
    equals(s, delta.read(s.folder, version=1))
    assert "Delta version 1" in s.reported("report")[0]
    s.options = delta.MIRROR
    yield
    equals(s, delta.read(s.folder))
    s.options = {**delta.MIRROR, "as_of": "2024-01-01T12:00:00Z"}
    yield
    equals(s, delta.read(s.folder, version=0))


def a_table_whose_log_is_lost_gets_no_deleted_row_back(s: Story):
    s.options = delta.MIRROR
    append(s, 1, 2, 3)
    DeltaTable(s.folder).delete("id = 1")
    yield
    rows = delta.read(s.folder)
    shutil.rmtree(s.folder / "_delta_log")
    yield
    assert "last read by a log" in s.outcome.refused[s.table]
    delta.assert_holds(s.site, s.table, rows)


def a_version_2_table_takes_deletion_vectors_only_as_copies(s: Story):
    s.options, spark = delta.MIRROR, delta.delta_spark(s.site)
    spark.run(s.folder, f"CREATE TABLE {{t}} USING delta TBLPROPERTIES ({delta.VECTORS}) AS SELECT id FROM range(9)")
    yield
    spark.run(s.folder, "DELETE FROM {t} WHERE id < 3")
    yield
    assert "version 3" in s.outcome.refused[s.table]
    assert "convert_files" in s.outcome.refused[s.table]
    s.options = {**delta.MIRROR, "convert_files": True}
    yield
    equals(s, [{"id": n} for n in range(3, 9)])


def a_shallow_clone_loses_the_rows_of_its_sources_files(s: Story):
    s.options, spark, cloned = delta.MIRROR, delta.delta_spark(s.site), s.folder.with_name("cloned table")
    write_deltalake(cloned, pa.table({"id": [1, 2, 3], "k": ["a", "a", "b"]}), partition_by=["k"])
    spark.run(s.folder, f"CREATE TABLE {{t}} SHALLOW CLONE delta.`{cloned}`")
    yield
    equals(s, delta.read(cloned))
    spark.run(s.folder, "DELETE FROM {t} WHERE id = 1")
    yield
    equals(s, [{"id": 2, "k": "a"}, {"id": 3, "k": "b"}])


def hidden_and_dropped_columns_of_a_mapped_table_stay_out(s: Story):
    s.options, spark = {**delta.MIRROR, "format_version": 3}, delta.delta_spark(s.site)
    features = ", ".join(f"'delta.enable{name}' = 'true'" for name in ("RowTracking", "ChangeDataFeed"))
    spark.run(
        s.folder,
        "CREATE TABLE {t} (id long, n long) USING delta "
        f"TBLPROPERTIES ('delta.columnMapping.mode' = 'name', {features})",
        "INSERT INTO {t} VALUES (1, 1), (2, 2)",
        "UPDATE {t} SET n = 9 WHERE id = 1",
    )
    rows = [{"id": 1, "n": 9}, {"id": 2, "n": 2}]
    yield
    equals(s, rows)
    spark.run(
        s.folder,
        "ALTER TABLE {t} ADD COLUMNS (list array<long>, map map<string, long>)",
        "INSERT INTO {t} VALUES (3, 3, array(3), map('k', 3))",
        "ALTER TABLE {t} DROP COLUMNS (list, map)",
    )
    yield
    assert "convert_files" in s.outcome.refused[s.table]
    s.options["convert_files"] = True
    yield
    assert "ClickHouse" in s.outcome.warnings
    equals(s, [*rows, {"id": 3, "n": 3}], clickhouse=False)


def column_mapping_is_turned_on_after_the_first_apply(s: Story):
    s.options, spark = delta.MIRROR, delta.delta_spark(s.site)
    append(s, 1, 2)
    yield
    spark.run(
        s.folder,
        "ALTER TABLE {t} SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
        "ALTER TABLE {t} RENAME COLUMN id TO n",
        "INSERT INTO {t} VALUES (3, 'b')",
    )
    yield
    equals(s, [{"n": 1, "k": "b"}, {"n": 2, "k": "a"}, {"n": 3, "k": "b"}])


def with_vectors(s: Story):
    s.options, spark = {**delta.MIRROR, "format_version": 3}, delta.delta_spark(s.site)
    create = f"CREATE TABLE {{t}} USING delta TBLPROPERTIES ({delta.VECTORS}) AS SELECT id FROM range(0, 9, 1, 2)"
    spark.run(s.folder, create, "DELETE FROM {t} WHERE id = 0")
    return spark


def a_compacted_mirror_loses_what_the_log_deletes(s: Story):
    spark = with_vectors(s)
    yield
    s.compact()
    spark.run(s.folder, "DELETE FROM {t} WHERE id IN (1, 8)")
    yield
    equals(s, [{"id": n} for n in range(2, 8)])


def rows_that_an_engine_deleted_come_back_only_by_overwrite(s: Story):
    spark = with_vectors(s)
    yield
    s.sql("ALTER TABLE {t} SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')", "DELETE FROM {t} WHERE id = 1")
    spark.run(s.folder, "DELETE FROM {t} WHERE id = 2")
    yield
    assert "overwrite" in s.outcome.refused[s.table]
    delta.assert_holds(s.site, s.table, [{"id": n} for n in range(2, 9)])
    s.options["mode"] = "overwrite"
    yield
    equals(s, spark.rows(s.folder))


def an_engines_new_column_shows_no_dropped_ones_values(s: Story):
    s.options, spark = delta.MIRROR, delta.delta_spark(s.site)
    spark.run(
        s.folder,
        "CREATE TABLE {t} USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name') AS SELECT 1L id, 7L gone",
        "ALTER TABLE {t} DROP COLUMN gone",
    )
    yield
    s.sql("ALTER TABLE {t} ADD COLUMN later long")
    delta.assert_holds(s.site, s.table, [{"id": 1, "later": None}])


def only_the_committed_files_of_a_streaming_sink_count(s: Story):
    s.options, session = {"table_logs": ["spark_streaming"]}, s.spark.session
    feed = s.folder.with_name("feed")

    def stream(*ids):
        feed.mkdir(parents=True, exist_ok=True)
        for n in ids:
            (feed / f"{n}.json").write_text(f'{{"id": {n}, "k": "{["a b", "c%"][n % 2]}"}}')
        source = session.readStream.schema("id long, k string").option("maxFilesPerTrigger", 1).json(str(feed))
        sink = source.writeStream.partitionBy("k").option("checkpointLocation", f"{feed}.checkpoint")
        session.conf.set("spark.sql.streaming.fileSink.log.compactInterval", "3")
        sink.trigger(availableNow=True).start(str(s.folder), format="parquet").awaitTermination()
        return rows_of(session.read.parquet(str(s.folder)).toArrow())

    rows = stream(1, 2)
    # What a task leaves when it is killed.
    shutil.copy(s.files()[0], s.files()[0].with_name("part-00000-uncommitted.parquet"))
    yield
    equals(s, rows)
    rows = stream(3, 4)
    assert len(rows) == 4
    assert (s.folder / "_spark_metadata/2.compact").exists()
    yield
    equals(s, rows)


STORIES = {
    story.__name__: story
    for story in (
        an_empty_table_is_created_as_it_is_declared,
        append_refuses_a_removal_and_mirror_follows_it,
        as_of_picks_a_version_whatever_the_times_of_its_files,
        a_table_whose_log_is_lost_gets_no_deleted_row_back,
        a_version_2_table_takes_deletion_vectors_only_as_copies,
        a_shallow_clone_loses_the_rows_of_its_sources_files,
        hidden_and_dropped_columns_of_a_mapped_table_stay_out,
        column_mapping_is_turned_on_after_the_first_apply,
        a_compacted_mirror_loses_what_the_log_deletes,
        rows_that_an_engine_deleted_come_back_only_by_overwrite,
        an_engines_new_column_shows_no_dropped_ones_values,
        only_the_committed_files_of_a_streaming_sink_count,
    )
}


@pytest.fixture(scope="module")
def failures(site):
    return tell(site, "table_logs", STORIES)


@pytest.mark.parametrize("name", STORIES)
def test_story(failures, name):
    if failure := failures[name]:
        raise failure
