import os

import pytest

from tests.browser import DESKTOP, PHONE, PROGRAMS, browser, missing_programs

BROWSERS = os.environ.get("BROWSERS", " ".join(PROGRAMS)).split()


@pytest.fixture(scope="package", params=BROWSERS)
def page(request):
    if missing := missing_programs(request.param):
        pytest.skip(f"needs {' and '.join(missing)} on the PATH")
    with browser(request.param) as opened:
        yield opened


@pytest.fixture
def visit(page, tmp_path):
    def open_page(display, points=None, *, phone=False, dark=False, **params):
        if page.name != "chromium" and dark:
            pytest.skip("only Chromium can be told to prefer dark colors")
        if page.name == "webkit" and phone:
            pytest.skip("the driver of WebKitGTK has no touch")
        display.save_html(tmp_path / "map.html", **params)
        points = display.embedding if points is None else points
        size = PHONE if phone else DESKTOP
        page.open(tmp_path / "map.html", points, size=size, dark=dark)
        visited.append(display)

    visited = []
    yield open_page
    if visited:
        page.assert_quiet()
