"""report_file in a real browser and a Markdown parser, and progress_file on a real terminal."""

import os
import pty
import shutil
from html.parser import HTMLParser

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness.site import plan_alone, tool
from markdown_it import MarkdownIt
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

TABLES = 10_000
# A table, a column and a file whose names would be markup.
TABLE = "<svg>&amp;`*x*`[a](b)"
COLUMN = '</script></details><img src=x onerror="document.title=1">\n```\n# @team'
FILE = "<script>document.title=1<!--```.parquet"
ARGUMENTS = 'path_pattern = "lake/{table}/**"\ntable = "db.{table}"\n'


def write_lake(lake, tables):
    def write(path, **columns):
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), path)

    write(lake / TABLE / "a", **{COLUMN: [1]})
    write(lake / TABLE / FILE, **{COLUMN: ["x"]})
    write(lake / "cut/a", id=[1], tags=[["x"]])
    (lake / "cut/b").write_bytes(b"PAR1 and no footer")
    write(lake / "t00000/a", id=[1, 2])
    for n in range(1, tables - 2):
        (lake / f"t{n:05}").mkdir()
        os.link(lake / "t00000/a", lake / f"t{n:05}/a")


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    """The folder of a plan of many tables, what Terraform printed, and what a terminal got."""
    workdir = tmp_path_factory.mktemp("many")
    write_lake(workdir / "lake", TABLES)
    screen, terminal = pty.openpty()
    printed = plan_alone(workdir, ARGUMENTS + 'report_file = "plan.html"', f'progress_file = "{os.ttyname(terminal)}"')
    os.set_blocking(screen, False)
    drawn = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    return workdir, printed, drawn


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = str(tool("chromium"))
    quiet = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*quiet.split(), "disable-sync", "host-resolver-rules=MAP * ~NOTFOUND", "window-size=1280,1000"]:
        options.add_argument(f"--{flag}")
    options.add_argument(f"--user-data-dir={tmp_path_factory.mktemp('profile')}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        yield browser


@pytest.fixture
def page(planned, browser):
    browser.get((planned[0] / "plan.html").as_uri())
    yield browser
    assert browser.get_log("browser") == []


def texts(within, selector):
    return [element.text for element in within.find_elements(By.CSS_SELECTOR, selector)]


def shown(page):
    return page.execute_script("return [...document.querySelectorAll('#tables .name')].map(name => name.textContent)")


def opened(page, search):
    page.find_element(By.ID, "search").send_keys(search)
    (row,) = page.find_elements(By.CSS_SELECTOR, "#tables details")
    row.find_element(By.TAG_NAME, "summary").click()
    page.implicitly_wait(10)
    detail = row.find_element(By.CLASS_NAME, "detail")
    page.implicitly_wait(0)
    return detail


def test_the_plan_ends_with_its_summary_at_this_size_too(planned):
    assert "10000 tables: 9998 ready, 1 needs a look, 1 blocked" in "".join(planned[1].splitlines()[-80:])


def test_a_terminal_gets_a_bar(planned):
    assert "\r\x1b[K" in planned[2]
    assert "-] planning: " in planned[2] or "#] planning: " in planned[2]
    assert "\n" not in planned[2]


def test_the_totals_are_a_chart(page):
    assert texts(page, "#chart div") == ["9,998 ready", "1 needs a look", "1 blocked"]
    ready, look, _ = (part.size["width"] for part in page.find_elements(By.CSS_SELECTOR, "#chart div"))
    assert ready > 5 * look
    assert texts(page, "#amounts tr")[0].startswith("add 9,999 19,997 ")


def test_the_page_holds_few_tables_and_finds_any(page):
    assert shown(page)[:3] == [f"db.{TABLE}", "db.cut", "db.t00000"]
    assert len(shown(page)) == 100
    page.find_element(By.ID, "more").click()
    assert len(shown(page)) == 200
    Select(page.find_element(By.ID, "kind")).select_by_visible_text("Need a look")
    assert shown(page) == ["db.cut"]
    page.find_element(By.XPATH, "//button[starts-with(., 'A column has different types')]").click()
    assert shown(page) == [f"db.{TABLE}"]
    page.find_element(By.ID, "topic").click()
    page.find_element(By.ID, "search").send_keys("T0999")
    assert texts(page, "#found") == ["8 of 10,000 tables"]


def test_a_table_has_its_schemas_changes_and_errors(page):
    detail = opened(page, "corrupt_file")
    assert texts(detail, "h3") == ["Warnings", "Errors", "Changes to the schema", "Schemas of the new files"]
    for phrase in ("lake/cut/b", "has no footer", "create optional tags list<string>", "id long, tags list<string>"):
        assert phrase in detail.text


def test_names_from_the_lake_stay_text_in_the_page(page):
    detail = opened(page, "onerror")
    assert FILE in detail.text
    assert COLUMN.replace("\n", "\\n") in detail.text
    assert TABLE in page.find_element(By.ID, "paste").text
    assert page.title.startswith("10000 tables")
    assert not page.find_elements(By.CSS_SELECTOR, "img, svg, a, main script")
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


class Outline(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.code, self.prose, self.in_code = set(), "", "", False

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.in_code = tag == "code"

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        if self.in_code:
            self.code += data
        else:
            self.prose += data


def test_names_from_the_lake_stay_text_in_markdown_that_fits_a_comment(tmp_path):
    write_lake(tmp_path / "lake", 300)
    plan_alone(tmp_path, ARGUMENTS + 'report_file = "plan.md"')
    markdown = (tmp_path / "plan.md").read_text()
    assert len(markdown) < 65_536
    outline = Outline()
    outline.feed(MarkdownIt("commonmark").enable("table").render(markdown))
    ours = "h2 h3 p ul li strong code pre details summary table thead tbody tr th td"
    assert outline.tags == set(ours.split())
    for name in (TABLE, FILE, COLUMN.replace("\n", "\\n")):
        assert name in outline.code
    assert "@team" not in outline.prose
    assert "300 tables: 298 ready, 1 needs a look, 1 blocked" in outline.prose
    assert "more tables. A " in outline.prose
