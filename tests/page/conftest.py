import shutil

import pytest

from tests.page.visitor import DESKTOP, FLAGS, Visitor


@pytest.fixture(scope="session")
def chromium():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not found:
        pytest.skip("there is no chromium on the PATH")
    return found


@pytest.fixture(scope="module")
def playwright(chromium):
    """For one module only, since its event loop would stand in the way of other tests'."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def browser(playwright, chromium):
    launched = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
    yield launched
    launched.close()


@pytest.fixture
def visit(browser):
    """Opens a page. Afterwards, it must have made no request and raised no error."""
    visitors = []

    def opened(path, device=DESKTOP, *, before="", beside=None):
        context = beside.page.context if beside else browser.new_context(**device)
        if before:
            context.add_init_script(before)
        visitors.append(Visitor(context.new_page(), path))
        return visitors[-1]

    yield opened
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
