"""The configuration in the guide brings in every table of a company's lake, equal to its source."""

import hashlib
import json
import re
import shutil
import subprocess
from pathlib import Path

import pyarrow.orc
import pyarrow.parquet
import pytest
from harness import direct
from harness.company import LAKE
from harness.copies import original_of
from harness.judge import Exam, Readers, judge_others
from harness.lake import write
from harness.manifests import data_files
from harness.readers.pyiceberg import PyIcebergReader
from harness.site import ROOT, diagnostics, environment, plan_alone, run_terraform, tool
from pyiceberg.catalog.sql import SqlCatalog

EXAMPLE = ROOT / "examples/guides/company-lake/main.tf"
GUIDE = ROOT / "templates/guides/company-lake.md.tmpl"
RECIPES = ROOT / "examples/guides/recipes"
NO_RESOURCE = {"none": {"count": 0, "path_pattern": "none/**", "table": "none.none"}}


def files_of(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.name[0] not in "._")


def fingerprint(lake):
    return {path: (path.stat().st_mtime_ns, hashlib.sha256(path.read_bytes()).digest()) for path in files_of(lake)}


def run(site, *command):
    messages = site.terraform("company", NO_RESOURCE, *command)
    assert not diagnostics(messages, "error")
    return messages


@pytest.fixture(scope="module")
def lake(site):
    site.spark.run()  # It is one of the writers.
    lake = site.workdir("company") / "lake"
    for name, folder in LAKE.items():
        write(lake / name, folder.files)
    # The site has the block that names the provider.
    (lake.parent / "example.tf").write_text(EXAMPLE.read_text().split("\n}\n", 1)[1])
    before = fingerprint(lake)
    run(site, "plan")
    assert not list(site.folder.glob("warehouse/crm.db/**/*")), "the plan wrote a file"
    said = "".join(diagnostics(run(site, "apply", "-auto-approve"), "warning").values()).splitlines()
    warnings = sorted({line for line in said if not line.startswith("Check this registration")})
    assert [line.split(":")[0] for line in warnings] == ["crm.customers", "crm.logins"]
    assert all("ClickHouse ignores the name mapping" in line for line in warnings)
    assert not [m for m in run(site, "plan") if m["type"] == "planned_change"]
    assert fingerprint(lake) == before
    return lake


@pytest.mark.parametrize("name", LAKE)
def test_a_table_equals_its_source(site, lake, name):
    folder = LAKE[name]
    table = site.catalog.load_table(folder.table)
    columns = table.schema().as_struct()
    if name == "athena/sessions":  # pyarrow cannot read its map either.
        files = [[{"id": n, "hits": [("k", n)]} for n in range(20)]]
    else:
        files = [[folder.row(row, path) for row in direct.read(path, columns)] for path in files_of(lake / name)]
    assert any(map(original_of, data_files(table))) == folder.is_copied
    for exam in (Exam(site.spark.reader(), table, files), Exam(PyIcebergReader(), table, files)):
        exam.passes(exam.scan())
        exam.passes(exam.queries())
    others = {"trino": "Unsupported Trino column type", "duckdb": "File format '.*' not supported"}
    if name in ("crm/customers", "crm/logins"):
        others["clickhouse"] = False
    judge_others(site.others.all(), table, files, Readers(others=others))


def test_the_guide_has_the_figures(site, lake):
    paths = {path for folder in LAKE.values() for path in data_files(site.catalog.load_table(folder.table))}
    copied = {Path(str(original).replace("~2B", "+")) for original in map(original_of, paths) if original}
    share = sum(path.stat().st_size for path in copied) / sum(path.stat().st_size for path in files_of(lake))
    in_place = sum(not folder.is_copied for folder in LAKE.values())
    said = (
        f"{len(LAKE)} tables, {in_place} go in without a copy. Of {len(files_of(lake))} files, {len(copied)} are copied"
    )
    assert said in GUIDE.read_text()
    stated = int(GUIDE.read_text().split("% of the lake's bytes")[0].split()[-1])
    assert abs(100 * share - stated) < 2


def test_pasting_what_the_summary_gives_brings_every_table_in(lake, tmp_path):
    arguments = {
        "path_pattern": f'path_pattern = "{lake}/{{system}}/{{table}}/**"',
        "table": 'table = "{system}.{table}"',
    }
    summaries, overrides = [], {}
    for _ in range(3):
        shown = plan_alone(tmp_path, "\n".join(arguments.values()))
        summaries.append(re.search(r"^Warning: 33 tables: .*", "\n".join(shown.splitlines()[-80:]), re.M | re.S)[0])
        block = summaries[-1].partition("Add this to the resource")[2].replace("# ", "")
        arguments |= {m[1]: m[0] for m in re.finditer(r"^  (\w+) = (?!\{$).*", block, re.M)}
        for table, entry in re.findall(r'^    (".*?") = (.*)', block, re.M):
            overrides.setdefault(table, []).append(entry)
        entries = "".join(f"{table} = merge({', '.join(parts)})\n" for table, parts in overrides.items())
        arguments["overrides"] = f"overrides = {{\n{entries}}}"

    def without_sizes(text):
        return re.sub(r"[\d.]+ KiB|\s+", " ", text).split()

    for quoted in re.search(r"```text\n(.*?)```", GUIDE.read_text(), re.S)[1].split("...\n"):
        assert " ".join(without_sizes(quoted)) in " ".join(without_sizes(summaries[0])), summaries[0]
    named = set(re.findall(r"\w+[./][\w.-]+", summaries[0].partition("Blocked.")[2]))
    assert len(named & {name if "." in name else name.replace("/", ".") for name in LAKE}) == len(LAKE)
    assert "33 tables: 31 ready, 2 need a look, 0 blocked" in summaries[-1], summaries[-1]
    assert "files with errors" not in shown


def test_the_recipes_bring_in_their_lakes_on_a_schedule_without_state(lake, tmp_path):
    layouts = {
        "sales": "warehouse/sales.db",
        "legacy": "warehouse/legacy.db",
        "topics": "topics",
        "firehose": "firehose",
        "HR": "dms/HR",
        "rds": "my-export/shop",
        "science": "science",
    }
    for folder, place in layouts.items():
        shutil.copytree(lake / folder, tmp_path / "lake" / place, ignore=shutil.ignore_patterns("readings"))
    employees = tmp_path / "lake/dms/HR/EMPLOYEES"
    shutil.copy(employees / "LOAD00000001.parquet", employees / "20240101-101010123.parquet")
    (tmp_path / "lake/my-export/export_info_my-export.json").write_text("{}")
    recipes = "".join(path.read_text() for path in RECIPES.glob("*.tf")).replace("s3://lake/", "lake/")
    (tmp_path / "main.tf").write_text(EXAMPLE.read_text().split("\n}\n", 1)[0] + "\n}\n" + recipes)

    def rows_after_a_run():
        run_terraform(tmp_path, "validate")
        env = environment(tmp_path) | {"TERRAFORM": str(tool("terraform")), "TF_CLI_ARGS": "-no-color"}
        done = subprocess.run([RECIPES / "schedule.sh"], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert set(re.findall(r"Warning: (.*)", re.sub(r"Warning: .* 0 need a look, 0 blocked", "", done.stdout))) == {
            "Using the embedded catalog"
        }
        catalog = SqlCatalog("default", uri=f"sqlite:///{tmp_path}/iceberg-catalog/catalog.db")
        tables = [name for space in catalog.list_namespaces() for name in catalog.list_tables(space)]
        return {".".join(name): len(catalog.load_table(name).scan().to_arrow()) for name in tables}

    expected = {}
    for name, folder in LAKE.items():
        if name.split("/")[0] in layouts and name != "science/readings":
            table = folder.table.replace("topics.", "kafka.").replace("rds.", "shop.")
            reader = pyarrow.orc.read_table if name == "legacy/shipments" else pyarrow.parquet.ParquetFile
            expected[table] = sum(
                getattr(file, "metadata", file).num_rows for file in map(reader, files_of(lake / name))
            )
    assert rows_after_a_run() == expected
    shutil.copy(employees / "LOAD00000001.parquet", employees / "LOAD00000002.parquet")
    assert rows_after_a_run() == expected | {"hr.employees": 2 * expected["hr.employees"]}


def test_the_audit_passes_and_finds_a_changed_copy(site, lake):
    def audit():
        resources = (lake.parent / "example.tf").read_text()
        audits = resources.replace('resource "iceberg_file_registration"', 'data "iceberg_registration_audit"')
        (lake.parent / "audit.tf").write_text(audits.replace("as_of        = plantimestamp()", 'read_data = "always"'))
        run(site, "apply", "-auto-approve")
        state = json.loads((lake.parent / "terraform.tfstate").read_text())
        results = [r["instances"][0]["attributes"] for r in state["resources"] if r["mode"] == "data"]
        assert sum(len(result["tables"]) for result in results) == len(LAKE)
        return [(f["table"], f["code"], f["error"]) for result in results for f in result["findings"]]

    assert audit() == []
    (copy,) = map(Path, data_files(site.catalog.load_table("science.runs")))
    shutil.copy(copy, lake.parent / "saved")
    try:
        # An id in the dictionary, whose bytes Snappy leaves as they are. No bound changes.
        data = copy.read_bytes()
        at = data.index(b"\x00\x07", 20) + 1
        copy.write_bytes(data[:at] + b"\x08" + data[at + 1 :])
        assert [finding[:2] for finding in audit()] == [("science.runs", "copy_mismatch")]
    finally:
        shutil.copy(lake.parent / "saved", copy)
