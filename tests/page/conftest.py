import shutil

import pytest

from aaf_desktop.study.asking import sight
from tests.page.visitor import DESKTOP, FLAGS, Visitor

# Playwright drives an unpatched Firefox through WebDriver BiDi, which it calls "moz-firefox".
BROWSERS = {
    "chromium": (["chromium", "chromium-browser"], {"args": FLAGS}),
    "firefox": (["firefox-esr", "firefox"], {"channel": "moz-firefox"}),
}


@pytest.fixture(scope="module", params=BROWSERS)
def browser_name(request):
    return request.param


@pytest.fixture(scope="module")
def launch_options(browser_name, tmp_path_factory):
    programs, options = BROWSERS[browser_name]
    program = next(filter(None, map(shutil.which, programs)), None)
    if not program:
        pytest.skip(f"there is no {browser_name} on the PATH")
    if browser_name == "firefox":
        options = options | {"downloads_path": tmp_path_factory.mktemp("downloads")}
    return {"executable_path": program, **options}


@pytest.fixture(scope="module")
def playwright():
    """For one module only, since its event loop would stand in the way of other tests'."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def browser(playwright, browser_name, launch_options):
    launched = playwright[browser_name].launch(**launch_options)
    yield launched
    launched.close()


@pytest.fixture(autouse=True)
def instant_reader(monkeypatch):
    """Tests answer faster than people. Those about double presses take `glance` too."""
    monkeypatch.setattr(sight, "GLANCE", 0)


@pytest.fixture
def glance(instant_reader, monkeypatch):
    """Longer than the real one, so that a busy machine's two presses still fall into it."""
    monkeypatch.setattr(sight, "GLANCE", 1)
    return 1


@pytest.fixture
def visit(browser, launch_options):
    """Opens a page. Afterwards, it must have made no request and raised no error."""
    visitors = []

    def opened(path, device=DESKTOP, *, before="", beside=None):
        context = beside.page.context if beside else browser.new_context(**device)
        if before:
            context.add_init_script(before)
        visitors.append(Visitor(context.new_page(), path, launch_options.get("downloads_path")))
        return visitors[-1]

    yield opened
    for context in {visitor.page.context for visitor in visitors}:
        context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
