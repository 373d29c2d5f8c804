"""Test tables of delta-io/delta and delta-io/delta-rs, each equal to what `deltalake` reads, or refused.

They are not in this repository. These tests are collected when ../shared/delta-tables holds them.
"""

import pytest
from harness import delta
from harness.judge import Readers, judge
from harness.site import ROOT
from harness.values import assert_same_rows, rows_of

FOLDER = ROOT.parent / "shared/delta-tables"
NAMES = sorted(log.parent.name for log in FOLDER.glob("*/_delta_log"))
REFUSED = {
    "catalog-owned-preview": "catalog-managed",
    "deltalog-invalid-protocol-version": "reader version 99",
    "versions-not-contiguous": "version 1 is missing",
}
# What the others need beyond table_logs, which a plan without it must name. `deltalake` takes times for UTC.
NEEDS = {
    "data-reader-partition-values": {"source_time_zone": "UTC"},
    "dv-partitioned-with-checkpoint": {"format_version": 3},
    "kernel-timestamp-PST": {"source_time_zone": "UTC"},
    "log-replay-dv-key-cases": {"format_version": 3},
    "table-with-columnmapping-mode-name": {"convert_files": True},
    "type-widening": {"convert_files": True},
}
# PyIceberg reads a null list or map of structs as an empty one, in any table.
NULL_LISTS = ("parquet-all-types-legacy-format", "table-with-columnmapping-mode-name")


def key(name):
    return name.lower().replace(".", "_").replace("-", "_")


def cured(name):
    return {"path_pattern": f"{FOLDER / name}/**", "table": f"delta_cured.{key(name)}", **delta.DELTA, **NEEDS[name]}


@pytest.fixture(scope="module")
def outcomes(site):
    whole = {"path_pattern": f"{FOLDER}/{{t}}/**", "table": "delta_samples.{t}", "normalize_table_names": True}
    return site.apply("delta_samples", {"all": whole | delta.DELTA} | {key(name): cured(name) for name in NEEDS})


@pytest.mark.parametrize("name", NAMES)
def test_table(site, outcomes, name):
    table, outcome = f"delta_samples.{key(name)}", outcomes["all"]
    if name in REFUSED or name in NEEDS:
        assert (REFUSED.get(name) or next(iter(NEEDS[name]))) in outcome.refused[table]
        assert not site.catalog.table_exists(table)
    if name in REFUSED:
        return
    if name in NEEDS:
        table, outcome = f"delta_cured.{key(name)}", outcomes[key(name)]
    assert table not in outcome.refused
    assert not [path for path in outcome.errors if f"/{name}/" in path]
    # `deltalake` does not know the preview of type widening.
    read = delta.delta_spark(site).rows if name == "type-widening" else delta.read
    rows, loaded = read(FOLDER / name), site.catalog.load_table(table)
    assert loaded.properties["gc.enabled"] == "false"
    assert [field.name for field in loaded.schema().fields] == list(rows[0])
    judge(site.spark, loaded, [rows], Readers(pyiceberg=name not in NULL_LISTS))
    if name in NULL_LISTS:
        unless_empty = [row | {c: row[c] or [] for c in ("array_of_structs", "map_of_rows")} for row in rows]
        assert_same_rows("PyIceberg", rows_of(loaded.scan().to_arrow()), unless_empty, loaded.schema().as_struct())


def test_the_audit_finds_nothing(site, outcomes):
    plain = [name for name in NAMES if name not in REFUSED | NEEDS]
    sources = {key(n): {"path_pattern": f"{FOLDER / n}/**", "table": f"delta_samples.{key(n)}"} for n in plain}
    sources = {name: source | delta.DELTA for name, source in sources.items()}
    assert not delta.audit(site, "delta_samples", sources | {key(name): cured(name) for name in NEEDS})
