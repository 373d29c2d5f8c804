"""Delta tables go through random operations, and are mirrored after each. Both engines then read what Delta does."""

import pytest
from harness import delta
from harness.random_delta import ByDeltalake, BySpark, Driven
from harness.story import Applies, Story, tell


def pytest_generate_tests(metafunc):
    option = metafunc.config.option
    seeds = range(option.seed, option.seed + option.delta_tables)
    metafunc.parametrize("name", [f"{'spark' if seed % 2 else 'deltalake'}_{seed}" for seed in seeds])


def apply_remedy(s: Story) -> str:
    reason = s.outcome.refused[s.table]
    if "convert_files = true" in reason and not s.options["convert_files"]:
        s.options["convert_files"] = True
        return "refused, and copied"
    assert "drop" in reason.lower(), reason
    s.site.catalog.drop_table(s.table)
    return "refused, and dropped"


def mirrored(s: Story, steps: int) -> Applies:
    seed = int(s.name.partition("_")[2])
    table: Driven = BySpark(s.folder, seed, delta.delta_spark(s.site)) if seed % 2 else ByDeltalake(s.folder, seed)
    # `deltalake` notes Arrow's views in the files that it rewrites, which PyIceberg reads only from a copy.
    copies = table.is_version_2 or isinstance(table, ByDeltalake)
    s.options = {**delta.MIRROR, "format_version": 2 if table.is_version_2 else 3, "convert_files": copies}
    done = ["create"]
    table.create()
    for step in range(steps + 1):
        try:
            done += [table.step()] if step else []
            yield
            if table.may_be_refused and s.outcome.refused:
                done.append(f"({apply_remedy(s)})")
                yield
            table.may_be_refused = False
            assert (s.outcome.refused, s.outcome.errors) == ({}, {})
            delta.assert_holds(s.site, s.table, table.rows())
            if step == steps or step % 8 == 7:
                assert not delta.audit(s.site, s.name, {s.name: s.resource()})
        except Exception as failure:
            failure.add_note(f"after {', '.join(done)}")
            raise
    print(s.name, *done)


@pytest.fixture(scope="module")
def failures(site, request):
    names = [item.callspec.params["name"] for item in request.session.items if item.module is request.module]
    return tell(site, "random_delta", dict.fromkeys(names, lambda s: mirrored(s, request.config.option.delta_steps)))


def test_the_mirror_equals_its_delta_table(failures, name):
    if failure := failures[name]:
        raise failure
