import pytest

from aaf_desktop.api.reporting import write_report
from tests.judged import judged, toy_runs


@pytest.fixture(scope="module")
def browser_name():
    return "chromium"


def test_nothing_is_wider_than_a_phone_and_no_plot_is_shrunk(browser, tmp_path):
    runs = toy_runs("none", "full")
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.goto(write_report(runs, tmp_path, gold=judged(runs)).as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    hidden = "[...document.querySelectorAll('details div')].map(x => x.scrollWidth - x.clientWidth)"
    assert set(page.evaluate(hidden)) == {0}
    scales = page.evaluate("[...document.images].map(x => x.width / x.naturalWidth)")
    assert len(scales) > 5 and min(scales) >= 1
