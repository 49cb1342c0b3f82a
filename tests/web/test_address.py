"""The view in the address, in real browsers."""

import base64
import json

import pytest
from numpy.testing import assert_allclose

from tests.web.rows import lasso, listed, shop

pytestmark = pytest.mark.integration
ENTER = "\ue007"


def view(page):
    return {
        "rows": listed(page),
        "texts": page.texts(".chip, #card h2, #key h2, #direction, #count"),
        "search": page.find("#search")[0].get_property("value"),
        "places": page.places([0, 239]).round(1).tolist(),
    }


def load(page, address, display):
    page.driver.get("about:blank")
    page.driver.get(address)
    page.enter(display.embedding)


def fragment_of(page, fields):
    page.type("#search", "oak")
    start = page.driver.current_url.rpartition(".")[0]
    code = base64.urlsafe_b64encode(json.dumps(fields).encode()).decode()
    return f"{start}.{code.rstrip('=')}"


def test_a_new_visit_restores_the_view_and_back_undoes_each_step(page, visit):
    display, _ = shop()
    visit(display)
    steps = [
        lambda: page.choose("color", "source"),
        lambda: page.click("#key input.swatch"),
        lambda: page.type("#search", "oak"),
        lambda: lasso(page, 0, 179),
        lambda: page.choose("opening", "price"),
        lambda: page.type("#key .from", "-0.5" + ENTER),
        lambda: page.choose("sort", "day"),
        lambda: page.type("#keep", "12"),
        lambda: page.click("#zoom-in"),
        lambda: page.click("#list .open"),
    ]
    views = [view(page)]
    for step in steps:
        step()
        views.append(view(page))
    address = page.driver.current_url
    for earlier in views[-2::-1]:
        page.run("history.back()")
        page.until(lambda earlier=earlier: page.settle() or view(page) == earlier)
    assert "#" not in page.driver.current_url
    load(page, address, display)
    assert view(page) == views[-1] and not page.texts("#notice")[0]


def test_the_button_copies_the_address(page, visit):
    visit(shop()[0])
    page.run("navigator.clipboard.writeText = async (text) => (window.copied = text)")
    page.type("#search", "oak")
    page.click("#link")
    page.until(lambda: "copied" in page.texts("#notice")[0])
    assert page.run("return window.copied") == page.driver.current_url
    assert "#v=" in page.driver.current_url


BROKEN = [
    {"color": 99},
    {"color": "constructor"},
    {"__proto__": {"isDark": True}},
    {"camera": [0, 0, 0]},
    {"camera": [0, "0", 1]},
    {"pinned": 240},
    {"keep": -1},
    {"sort": [1, "yes"]},
    {"filters": [["toString"]]},
    {"filters": [["only", 1, [0]]]},
    {"filters": [["range", 2, "a", "b"]]},
    {"filters": [["search", "a" * 501]]},
    {"filters": [["search", "a"], ["search", "b"]]},
    {"filters": [["lasso", 0, [0, 0, 1], [0] * 10_000]]},
    [1, 2],
]


def test_a_broken_address_or_that_of_another_map_is_ignored(page, visit):
    display, _ = shop()
    visit(display)
    start = page.place(0)
    good = fragment_of(page, {"keep": 3})
    path, _, fragment = good.partition("#")
    addresses = [fragment_of(page, fields) for fields in BROKEN]
    addresses += [good[:-3], f"{path}#<img src=x>", f"{path}#v=0{fragment[2:]}"]
    for address in addresses:
        load(page, address, display)
        cause = "another map" if address is addresses[-1] else "broken"
        assert cause in page.texts("#notice")[0], address
        assert page.texts("#count") == ["240 rows"]
        assert_allclose(page.place(0), start)
    page.run("location.hash = arguments[0]", fragment)
    page.until(lambda: page.count() == 3 and not page.texts("#notice")[0])


def test_the_text_of_an_address_stays_text(page, visit):
    display, _ = shop()
    visit(display)
    query = "<img src=x onerror=console.error(1)>:猫"
    load(page, fragment_of(page, {"filters": [["search", query]]}), display)
    assert page.texts(".chip") == [f"search: {query}"] and not page.find("img")
