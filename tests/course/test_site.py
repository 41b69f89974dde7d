"""The web edition as a reader meets it: `site/`, served on loopback to a real browser."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

import symlearn
from symlearn.exercises import EXERCISES

ROOT = Path(__file__).parents[2]
SITE = ROOT / "site"
NOTEBOOKS = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
DOCS = ["index.html", *(f"docs/{page.stem}.html" for page in sorted(ROOT.glob("docs/*.md")))]
PHONE = {"width": 375, "height": 700}
pytestmark = pytest.mark.skipif(not SITE.exists(), reason="`make site` has not been run")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def page(chromium):
    """A phone's window in dark mode. It must meet no error, and ask nothing of another host."""
    # The site lies in a subfolder of its host, as it does on GitHub Pages.
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=ROOT))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    home = f"http://127.0.0.1:{server.server_port}/site/"
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            page = browser.new_page(base_url=home, viewport=PHONE, color_scheme="dark")
            page.set_default_timeout(60_000)
            expect.set_options(timeout=60_000)
            page.route(re.compile(f"^(?!{re.escape(home)})http"), refuse)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
            yield page
            browser.close()
    finally:
        server.shutdown()
        server.server_close()
    assert faults == []


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_it_is_small_and_every_link_leads_to_a_file_and_a_place_in_it():
    assert sum(file.stat().st_size for file in SITE.rglob("*")) < 100e6
    pages = {
        file: BeautifulSoup(file.read_text("utf-8"), "html.parser") for file in SITE.rglob("*.html")
    }
    places = {file: {tag["id"] for tag in page.select("[id]")} for file, page in pages.items()}
    broken = set()
    for file, page in pages.items():
        for tag in page.select("[href], [src]"):
            link = urlsplit(tag.get("href", tag.get("src")))
            if link.scheme == "data" or (link.scheme and tag.name == "a"):
                continue
            target = (file.parent / unquote(link.path)).resolve() if link.path else file
            has_place = not link.fragment or link.fragment in places.get(target, ())
            if (
                link.netloc
                or not target.is_relative_to(SITE)
                or not target.exists()
                or not has_place
            ):
                broken.add((file.name, link.geturl()))
    assert len(pages) > len(NOTEBOOKS) + len(DOCS) and broken == set()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_lesson_works_without_python(path, page):
    cells = nbformat.read(path, as_version=4).cells
    page.goto("notebooks/contents.html")
    page.locator(f"article a[href='{path.stem}.html']").first.click()
    expect(page.locator("h1")).to_contain_text(path.stem[:2])
    page.wait_for_load_state()

    formulas = page.locator("article .math")
    has_formulas = any("$" in cell.source for cell in cells if cell.cell_type == "markdown")
    assert (formulas.count() > 0) == has_formulas
    expect(formulas.locator("> mjx-container > svg")).to_have_count(formulas.count())
    expect(page.locator("[data-mjx-error], mjx-container [fill=red]")).to_have_count(0)
    assert "$" not in "".join(page.locator("article :is(p, li, td)").all_inner_texts())

    recorded = [cell for cell in cells if "main_controls" in cell.metadata]
    explorers = page.locator(".explorer:has(input)")
    expect(explorers).to_have_count(len(recorded))
    assert recorded
    for cell, explorer in zip(recorded, explorers.all(), strict=True):
        stored = [output.data["text/plain"] for output in cell.outputs if "data" in output]
        assert explorer.locator(".says").text_content() in stored  # it starts as the live one does
        move_each_slider(page, explorer)

    exercises = re.findall(r'"check\((\w+)\)"', path.read_text("utf-8"))
    folds = page.locator("article details")
    expect(folds).to_have_count(2 * len(exercises))
    for number, name in enumerate(exercises):
        for offset, text in enumerate([EXERCISES[name].hint, f"def {name}("]):
            fold = folds.nth(2 * number + offset)
            expect(fold.locator("pre")).to_be_hidden()
            fold.locator("summary").click()
            expect(fold.locator("pre")).to_contain_text(text, use_inner_text=True)

    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    assert download.value.suggested_filename == path.name
    assert download.value.path().read_bytes() == path.read_bytes()
    assert fits_the_window(page)


def move_each_slider(page, explorer):
    def shown():
        sources = explorer.locator("img").evaluate_all("all => all.map(image => image.src)")
        return *sources, explorer.locator(".says").text_content()

    for slider in explorer.locator("input").all():
        first, seen = slider.input_value(), {shown()}
        for key in ("Home", "ArrowRight", "End"):
            slider.press(key)
            seen.add(shown())
        assert len(seen) > 1
        slider.fill(first)
    page.wait_for_function(
        "box => [...box.querySelectorAll('img')].every(image => image.naturalWidth > 0)",
        arg=explorer.element_handle(),
    )


def test_a_shape_turns(page):
    page.goto("notebooks/17_shapes_in_practice.html")
    plot = page.locator(".turnable.js-plotly-plot").first
    expect(plot.get_by_text("7-fold axis").first).to_be_visible()
    eye = "plot => plot._fullLayout.scene._scene.getCamera().eye.x"
    before = plot.evaluate(eye)
    start, end = {"x": 120, "y": 250}, {"x": 250, "y": 270}
    plot.drag_to(plot, source_position=start, target_position=end, steps=5)
    page.wait_for_function(
        f"([plot, x]) => Math.abs(({eye})(plot) - x) > 0.3", arg=[plot.element_handle(), before]
    )


def test_the_docs_fit_a_phone_and_can_be_searched(page):
    for address in DOCS:
        page.goto(address)
        assert fits_the_window(page), address
    page.goto("docs/api.html")
    for name in ("detect", "diagnose", "Axis"):
        first_line = getattr(symlearn, name).__doc__.splitlines()[0].split("`")[0]
        expect(page.locator(f"[id='symlearn.{name}'] + dd")).to_contain_text(first_line)
    expect(
        page.locator("dt.field-odd, dt.field-even").filter(has_text=re.compile("^Type"))
    ).to_have_count(0)
    page.goto("search.html?q=stabiliser")
    page.locator("#search-results").get_by_role("link", name="01 · Groups").first.click()
    expect(page.locator("h1")).to_contain_text("Groups")
