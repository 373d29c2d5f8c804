"""A scratch folder with a SQLite catalog that Terraform, PyIceberg and Spark share."""

import json
import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pyiceberg.catalog.sql import SqlCatalog

from .readers.others import Others
from .spark import Spark

ROOT = Path(__file__).resolve().parents[2]
CATALOG = "lake"
_RESOURCE = "iceberg_file_registration"
_AS_OF = {"as_of": "${plantimestamp()}"}


def tool(name: str) -> Path:
    return Path(subprocess.check_output([ROOT / "scripts/tool", name], text=True).strip())


def environment(workdir: Path) -> dict[str, str]:
    """What Terraform runs with in a folder: no settings or cache of the developer's."""
    (workdir / "empty.tfrc").touch()
    env = {name: value for name, value in os.environ.items() if not name.startswith("ICEBERG_")}
    env |= {"CHECKPOINT_DISABLE": "1", "AWS_EC2_METADATA_DISABLED": "true", "XDG_CACHE_HOME": str(workdir / "cache")}
    # Every lake here is local. Should a cloud client start all the same, it finds no way out.
    env |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), "http://127.0.0.1:1")
    env |= {"GCE_METADATA_HOST": "127.0.0.1:1", "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential"}
    return env | {"TF_CLI_CONFIG_FILE": str(workdir / "empty.tfrc")}


def run_terraform(workdir: Path, *command: str) -> subprocess.CompletedProcess[str]:
    """Runs a command on the configuration in a folder, after `init` if need be."""
    cli, env = [str(tool("terraform")), f"-chdir={workdir}"], environment(workdir)
    if not (workdir / ".terraform").exists():
        plugins = os.environ.get("LAKETEST_PLUGIN_DIR", ROOT / ".tools/plugins")
        subprocess.run([*cli, "init", f"-plugin-dir={plugins}"], env=env, check=True, stdout=subprocess.DEVNULL)
    return subprocess.run([*cli, *command], env=env, capture_output=True, text=True)


def plan_alone(workdir: Path, arguments: str, provider: str = "") -> str:
    """What a user sees of a saved plan for one resource, on the embedded catalog."""
    workdir.mkdir(exist_ok=True)
    (workdir / "main.tf").write_text(
        'terraform {\n required_providers {\n iceberg = { source = "terraform.local/addfiles/iceberg" }\n }\n}\n'
        f'provider "iceberg" {{\n cache_dir = ""\n{provider}\n}}\n'
        f'resource "{_RESOURCE}" "lake" {{\n as_of = plantimestamp()\n{arguments}\n}}\n'
    )
    done = run_terraform(workdir, "plan", "-input=false", "-no-color", "-out=plan")
    assert done.returncode == 0, done.stderr
    return done.stdout


@dataclass
class Outcome:
    """What one resource reported."""

    tables: dict[str, dict[str, Any]]
    refused: dict[str, str]
    errors: dict[str, dict[str, str]]
    warnings: str


def cause(row: dict[str, str]) -> str:
    """An error row's code. Where no file can create the table, that is the code which the row quotes."""
    quoted = re.search(r"this one is (\w+):", row["error"]) if row["code"] == "table_missing" else None
    return quoted[1] if quoted else row["code"]


class Site:
    def __init__(self, folder: Path, engines: Iterable[str] = ()) -> None:
        """`engines` are those of readers.others.NAMES that judge beside the newest Spark and PyIceberg."""
        self.folder = folder
        self.database = folder / "catalog.db"
        self.uri, self.warehouse = f"sqlite:///{self.database}", f"file://{folder}/warehouse"
        self.catalog = SqlCatalog(CATALOG, uri=self.uri, warehouse=self.warehouse)
        self.others = Others(engines, folder, CATALOG, self.database, tool)

    @cached_property
    def spark(self) -> Spark:
        return Spark(self.folder / "spark", CATALOG, self.database, tool("java"))

    def close(self) -> None:
        self.others.close()
        if "spark" in self.__dict__:
            self.spark.session.stop()

    def workdir(self, name: str) -> Path:
        return self.folder / f"{name}.terraform"

    def terraform(self, name: str, resources: dict[str, dict[str, Any]], *command: str) -> list[dict[str, Any]]:
        """Runs a command on these resources in the working directory `name`, and returns its messages."""
        workdir = self.workdir(name)
        workdir.mkdir(exist_ok=True)
        provider = {"catalog_uri": self.uri, "catalog_name": CATALOG, "warehouse": self.warehouse, "cache_dir": ""}
        config = {
            "terraform": {"required_providers": {"iceberg": {"source": "terraform.local/addfiles/iceberg"}}},
            "provider": {"iceberg": provider},
            "resource": {_RESOURCE: {k: {"errors_file": f"{k}.jsonl", **_AS_OF, **v} for k, v in resources.items()}},
        }
        (workdir / "main.tf.json").write_text(json.dumps(config))
        done = run_terraform(workdir, *command, "-json", "-input=false")
        messages = [json.loads(line) for line in done.stdout.splitlines()]
        assert done.returncode == 0 or diagnostics(messages, "error"), done.stderr
        return messages

    def apply(self, name: str, resources: dict[str, dict[str, Any]]) -> dict[str, Outcome]:
        """Applies, and holds that a second plan is empty."""
        messages = self.terraform(name, resources, "apply", "-auto-approve")
        assert not diagnostics(messages, "error")
        again = self.terraform(name, resources, "plan")
        assert not diagnostics(again, "error")
        assert not [m["@message"] for m in again if m["type"] == "planned_change"]

        warnings, outcomes = diagnostics(messages, "warning"), {}
        for resource in json.loads((self.workdir(name) / "terraform.tfstate").read_text())["resources"]:
            key, state = resource["name"], resource["instances"][0]["attributes"]
            rows = map(json.loads, (self.workdir(name) / f"{key}.jsonl").read_text().splitlines())
            errors = {row["file"]: row for row in rows}
            assert len(errors) == state["file_errors"]
            outcomes[key] = Outcome(state["tables"], state["refused_tables"], errors, warnings.get(key, ""))
        return outcomes


def diagnostics(messages: list[dict[str, Any]], severity: str) -> dict[str, str]:
    """The text of all errors or all warnings, by the name of their resource. A summary only repeats the others."""
    texts: dict[str, str] = {}
    for d in (m["diagnostic"] for m in messages if m["type"] == "diagnostic"):
        if d["severity"] == severity and not re.match(r"\d+ tables?: \d+ ready", d["summary"]):
            key = d.get("address", "").removeprefix(f"{_RESOURCE}.")
            texts[key] = f"{texts.get(key, '')}{d['summary']}\n{d['detail']}\n"
    return texts
