"""The HTML report in headless Chromium."""

import json
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from sample_reports import HOSTILE, gate_report, hostile_report, large_report

from opcheck.report import html
from opcheck.report.reading import report_from_json
from opcheck.report.text import printable

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH; `make browser` installs it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, and fails the test on a script error or a request for anything else."""
    pages, mishaps = [], []

    def open_page(report, **options):
        (path := tmp_path / "report.html").write_text(html.render(report), "utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: mishaps.append(error))
        page.on("console", lambda message: mishaps.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or mishaps.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert mishaps == []


def visible(page, selector):
    return page.locator(f"{selector}:visible").all_text_contents()


def test_filters_narrow_the_matrix_and_the_findings(show):
    page = show(gate_report())
    assert len(visible(page, "td .chip")) == 10
    page.fill("#op", "MIN")
    assert visible(page, "#results tbody th") == ["minimum", "minimum", "fmin"]
    page.select_option("#backend", "paddle 3.3.1")
    page.select_option("#dtype", "float16")
    assert visible(page, "thead .cell") == ["float16"]
    assert visible(page, "#findings .condition") == ["only when x or y is NaN"]
    page.select_option("#check", "grad")
    assert page.is_visible("#no-match")
    assert visible(page, ".item") == []
    page.click("[type=reset]")
    for status in ("warn", "known"):
        page.click(f"label:has([value={status}])")
    assert visible(page, "#results tbody th") == ["stanh", "fmin"]
    assert visible(page, "#findings .message") == ["a little off"]
    assert page.inner_text("#shown") == "2 of 10"


def test_a_cell_leads_to_its_finding_and_reproduction(show):
    page = show(gate_report(), permissions=["clipboard-read", "clipboard-write"])
    page.click("td .chip[data-check=shape]")
    assert "x: [3, -1], really [3, 5]" in page.inner_text(".item:target")
    page.click(".item:target .copy")
    page.wait_for_selector("text=Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "opcheck replay 'cases/a b.json' --backend paddle"
    assert json.loads(page.text_content(".item:target details code"))["op"] == "gather"
    page.click("td .chip.pass[data-check=grad]")
    assert "83% of the error budget" in page.inner_text("#detail")
    assert "83%" in page.inner_text("#budget")


def test_text_stays_text(show):
    page = show(hostile_report())
    assert page.locator("script").count() == 1
    assert page.text_content(".message") == printable(HOSTILE)
    page.fill("#op", "<script>")
    assert visible(page, "#results tbody th") == [printable(HOSTILE)]


def test_dark_and_narrow_and_without_scripts(show):
    def brightness(page):
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])

    page = show(gate_report(), color_scheme="dark", viewport={"width": 380, "height": 700})
    assert brightness(page) < 50
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.emulate_media(color_scheme="light")
    assert brightness(page) > 200
    page = show(gate_report(), java_script_enabled=False)
    assert len(visible(page, "#findings .item")) == 3
    assert not page.is_visible("#filters")


def test_a_whole_catalogue_on_several_backends(show):
    report = large_report(backends=2)
    page = show(report)
    assert page.get_attribute("#results tbody tr", "data-op") == min(r.op for r in report.results if r.status == "fail")
    page.click("label:has([value=fail])")
    assert page.inner_text("#shown") == f"{sum(r.status == 'fail' for r in report.results)} of 7,040"


def test_several_backends_get_a_summary_that_the_filters_leave_alone(show):
    page = show(gate_report(), viewport={"width": 380, "height": 700})
    assert visible(page, "#by-reach tbody th") == visible(page, "#by-dtype tbody th") != []
    assert [title.split()[0] for title in visible(page, "#standards h3")] == ["ONNX", "Core", "Array"]
    page.locator("#standards summary").first.click()
    assert "Min" in page.inner_text("#standards details")
    before = page.inner_text("#conformance")
    page.fill("#op", "nothing")
    assert page.inner_text("#conformance") == before
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_sweep_is_plotted_with_its_failures_where_they_lie(show, cli, write):
    write("k.py", "def tanh(x): return np.where((x > 1) & (x < 10), 0, np.tanh(x))")
    run = cli("sweep", "tanh", "--backend", "k.py", "--dtype", "float16", "--json", "-")
    page = show(report_from_json(run.report))
    left, right = (page.locator(".plot text[text-anchor=middle]").get_by_text(n, exact=True) for n in ("1", "10"))
    failing = [column.bounding_box() for column in page.locator(".plot rect.fail").all()]
    for tick, column in ((left.bounding_box(), failing[0]), (right.bounding_box(), failing[-1])):
        assert tick["x"] + tick["width"] / 2 == pytest.approx(column["x"], abs=2 * column["width"])
    assert failing[0]["height"] > 2 * page.locator(".plot rect.pass").nth(100).bounding_box()["height"]
    assert "1.001 <= x <= 9.99" in page.inner_text("#profiles")


def model_report(where="transformer.h.{}.mlp.act", layers=3):
    steps = []
    for layer in range(layers):
        place = {"where": where.format(layer), "calls": 2, "status": "pass"}
        steps.append(place | {"call": "aten.addmm.default", "oracle": "spec", "budget_used": 0.25})
        steps.append(place | {"call": "aten.gelu.default", "oracle": "measured", "calls": 1})
        steps.append(place | {"call": "mine.op.default", "status": "inconclusive", "calls": 1})
    steps[4] |= {"status": "fail", "budget_used": 120.0}
    return report_from_json({"results": [], "models": [{"name": "model.py", "backend": "torch", "steps": steps}]})


def test_a_model_shows_its_budgets_by_module_and_how_its_calls_were_judged(show):
    page = show(model_report())
    assert visible(page, ".model .legend b") == ["50%", "25%", "25%"]
    assert visible(page, ".modules summary .used") == ["25%", "120 times", "25%"]
    assert page.locator(".along a rect").count() == 9
    page.click(".along circle")
    assert visible(page, ".modules [open] summary code") == ["transformer.h.1.mlp.act", "aten.gelu.default"]
    assert visible(page, ".modules [open] div .used") == ["120 times", "not judged", "25%"]


def test_a_long_model_keeps_its_one_failure_in_sight_and_its_names_as_text(show):
    page = show(model_report("<img src=x>.{}.mlp", layers=2000))
    assert (page.locator(".along a").count() <= 550, page.locator(".along circle").count()) == (True, 1)
    assert page.locator(".modules details").count() <= 48
    assert visible(page, ".modules summary code")[0].startswith("<img src=x>")
