from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("harness")

from harness.lake import Registered, register  # noqa: E402
from harness.readers.others import NAMES, chosen  # noqa: E402
from harness.site import ROOT, Site  # noqa: E402

# Other projects' samples are not part of this repository; see the tests that read them.
_SAMPLES = {"test_parquet_testing.py": "parquet-testing", "test_delta_samples.py": "delta-tables"}
collect_ignore = [test for test, folder in _SAMPLES.items() if not (ROOT.parent / "shared" / folder).is_dir()]
_TALLIES = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--lakes", type=int, default=24, help="how many random lakes to write")
    parser.addoption("--seed", type=int, default=0, help="the seed of the first random lake")
    parser.addoption("--delta-tables", type=int, default=4, help="how many random Delta tables to drive")
    parser.addoption("--delta-steps", type=int, default=6, help="how many operations each of them goes through")
    parser.addoption("--engines", type=chosen, default=[], help=f"who judges too: all, or some of {','.join(NAMES)}")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    for line in config.stash.get(_TALLIES, []):
        terminalreporter.write_line(line)


@pytest.fixture(scope="session")
def site(tmp_path_factory: pytest.TempPathFactory, pytestconfig: pytest.Config) -> Iterator[Site]:
    site = Site(tmp_path_factory.mktemp("site").resolve(), pytestconfig.option.engines)
    yield site
    pytestconfig.stash[_TALLIES] = site.others.tallies()
    site.close()


@pytest.fixture(scope="module")
def lakes(site: Site, request: pytest.FixtureRequest) -> dict[str, Registered]:
    """Those of the module's LAKES that this run tests, registered in one apply."""
    selected = {item.callspec.params.get("about") for item in request.session.items if hasattr(item, "callspec")}
    name = request.module.__name__.removeprefix("test_")
    return register(site, name, [lake for lake in request.module.LAKES if lake.about in selected])
