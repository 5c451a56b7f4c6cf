"""The report as a reader meets it: in Chromium and WebKit, alone in a folder, with no network."""

import io
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
import requests
import yaml
from PIL import Image
from requests.adapters import HTTPAdapter, Retry

from tests.workflow.checkout import ROOT, Checkout, shell

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
PHONE = {"width": 390, "height": 760}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The quick run, but with the experiments behind the findings at the papers' scale."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    overlay = yaml.safe_load((ROOT / "config/quick.yaml").read_text())
    del overlay["samples"], overlay["repeats"], overlay["experiments"]["kim_accuracy"]
    overlay["experiments"]["mine"] = {"J": 0.5, "h": 1e-5, "N": [20, 40], "methods": ["standard"]}
    mine = {"kind": "recovery", "experiment": "mine", "caption": "It's <b>mine</b>: χ, $HOME"}
    overlay |= {"seed": 7, "figures": overlay.get("figures", {}) | {"mine": mine}}
    symptoms = {"model": "pairwise", "file": str(ROOT / "docs/examples/symptoms.csv")}
    overlay["datasets"] = {"symptoms": symptoms | {"by": "clinic"}}
    checkout = Checkout.fresh(tmp_path_factory.mktemp("run"), overlay)
    with checkout.sharing_kernels():
        checkout.run_in_new_python()
    return checkout


@pytest.fixture(scope="module")
def browser(run):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(run, browser, tmp_path):
    copy = shutil.copy(run.results / "report/index.html", tmp_path)
    with browser.new_context(viewport={"width": 1280, "height": 720}, offline=True) as context:
        page = context.new_page()
        page.goto(f"file://{copy}")
        yield page


def in_view(element):
    return element.evaluate(
        "e => { const box = e.getBoundingClientRect();"
        " return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight }"
    )


def printed(page):
    from pypdf import PdfReader

    return PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages


def letters(text):
    """What survives line breaks, ligatures and subscripts."""
    return re.sub(r"[^a-zA-Z0-9]", "", normalize("NFKC", text))


def unfold_everything(page):
    page.eval_on_selector_all("details", "all => all.forEach(e => e.open = true)")


def test_the_first_screen_speaks_of_both_papers(page):
    findings = page.locator("#findings li").all()
    assert [in_view(each) for each in findings] == [True] * 8
    assert "not equivalent in general" in findings[0].inner_text()
    page.set_viewport_size(PHONE)
    summaries = page.locator("#summary section").all()
    assert [in_view(each) for each in summaries] == [True, True]
    assert "work as described" in summaries[1].inner_text()
    unfold_everything(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_every_link_leads_somewhere_and_the_menu_is_never_far(page, run):
    links = page.eval_on_selector_all("a[href^='#']", "all => all.map(a => a.hash.slice(1))")
    ids = page.eval_on_selector_all("[id]", "all => all.map(e => e.id)")
    figures = {path.stem for path in run.results.glob("figures/*.png")}
    assert figures < set(links) <= set(ids)
    assert len(ids) == len(set(ids))
    page.locator("#fig13").scroll_into_view_if_needed()
    assert in_view(page.locator("#to-menu"))
    page.locator("#to-menu").click()
    assert in_view(page.locator("nav"))


def test_a_fit_has_the_same_parts_on_its_own_page_on_a_phone_and_on_paper(page, run):
    in_report = page.locator(".fit").all_inner_texts()
    folder = run.results / "datasets/symptoms"
    linked = page.eval_on_selector_all(".fit a", "all => all.map(a => a.getAttribute('href'))")
    assert {(run.results / "report" / each).resolve().parent for each in linked} == {folder}
    page.goto(f"file://{folder}/index.html")
    assert page.locator(".fit").all_inner_texts() == in_report
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    on_paper = letters("".join(sheet.extract_text() for sheet in printed(page)))
    for part in ("tbody tr", ".fit p:not(.more)", ".references li"):
        texts = page.locator(part).all_inner_texts()
        assert texts
        assert [text for text in texts if letters(text) not in on_paper] == []


def test_the_counter_example_is_unfolded_and_a_finding_leads_to_open_evidence(page):
    claim = page.locator("#clmt-theorem")
    assert "0.156" in claim.locator(".example table").inner_text()
    assert not claim.locator(".evidence table").first.is_visible()
    page.locator("#findings .see").first.click()
    assert in_view(claim.locator(".evidence li").first)
    assert claim.locator(".evidence table").first.is_visible()


@pytest.mark.parametrize("way_out", ["button", "escape", "back"])
def test_an_enlarged_figure_closes_and_leaves_the_page_where_it_was(page, way_out):
    page.locator("nav").get_by_text("Misprints").click()
    enlarge = page.locator("#fig13").get_by_text("Enlarge")
    enlarge.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    enlarge.click()
    assert page.locator("#viewer img").bounding_box()["height"] > 680
    page.mouse.wheel(0, 900)
    page.wait_for_timeout(300)
    assert page.evaluate("scrollY") == place
    close = page.get_by_role("button", name="Close")
    assert in_view(close)
    ways = {"button": close.click, "escape": lambda: close.press("Escape"), "back": page.go_back}
    ways[way_out]()
    page.wait_for_function("!viewer.open && history.state === null")
    page.wait_for_timeout(300)
    assert page.evaluate("[scrollY, location.hash]") == [place, "#misprints"]


def test_on_a_phone_a_figure_doubles_and_a_table_says_that_it_hides_columns(page):
    page.locator("#fig13 summary").click()
    cue = page.locator("#fig13 .more")
    assert not cue.is_visible()
    page.set_viewport_size(PHONE)
    cue.wait_for()
    before = page.locator("#fig13 img").bounding_box()["width"]
    page.locator("#fig13 img").click()
    assert page.locator("#viewer img").bounding_box()["width"] > 2 * before


def test_no_head_is_a_raw_column_name(page):
    heads = set(page.locator(".numbers th").all_text_contents())
    raw = {"estimated", "significant", "placed", "false", "found", "calls", "expected", "std", "se"}
    assert len(heads) > 50
    assert [head for head in heads if head in raw or "_" in head] == []


@pytest.mark.parametrize("name", ["fig05", "fig12"])  # the second has the longest table
def test_the_pdf_and_the_numbers_can_be_saved(page, run, name):
    def saved(kind):
        with page.expect_download() as started:
            page.locator(f"#{name}").get_by_role("link", name=kind, exact=True).click()
        assert started.value.suggested_filename == f"{name}.{kind.lower()}"
        return started.value.path()

    assert saved("PDF").read_bytes() == (run.results / f"figures/{name}.pdf").read_bytes()
    pd.testing.assert_frame_equal(
        pd.read_csv(saved("CSV")),
        pd.read_parquet(run.results / f"tables/{name}.parquet"),
        rtol=1e-12,
        atol=0,
    )


def test_a_long_table_tells_its_length_and_keeps_its_head(page):
    page.locator("#fig13 summary").click()
    assert page.locator("#fig13 summary small").inner_text() == "42 rows"
    box = page.locator("#fig13 .numbers")
    assert box.evaluate("e => { e.scrollTop = e.scrollHeight; return e.scrollTop }") > 100
    assert box.locator("th").first.bounding_box()["y"] == pytest.approx(box.bounding_box()["y"])


def test_on_a4_every_title_is_on_the_page_of_its_figure(page):
    page.emulate_media(media="print")
    page.locator(".dataset").evaluate("e => e.remove()")  # its pictures have captions
    titles = page.locator(".figure h3").all_inner_texts()
    heading = page.locator(".figure h3").first.evaluate(
        "e => parseFloat(getComputedStyle(e).fontSize)"
    )
    sheets = printed(page)
    assert round(sheets[0].mediabox.width) == 595
    found = []
    for sheet in sheets:
        headings = []

        def note(text, ctm, matrix, font, size, headings=headings):
            text = normalize("NFKC", text.strip())  # which takes ligatures apart
            if size > 0.95 * heading and text in titles:  # a link to a figure is smaller
                headings.append(text)

        sheet.extract_text(visitor_text=note)
        assert len(headings) == len(sheet.images), headings
        found += headings
    assert found == titles


def test_a_printout_has_every_rule_and_its_outcomes_even_under_an_enlarged_figure(page):
    lines = page.locator(".evidence > p, .evidence li").all_inner_texts()
    page.locator("#fig13 img").click()
    sheets = printed(page)
    assert len(sheets[0].images) == 0
    text = letters("".join(sheet.extract_text() for sheet in sheets))
    assert len(lines) > 100
    assert [line for line in lines if letters(line) not in text] == []


def test_every_table_fits_the_width_of_a4(page):
    width = round((210 - 2 * 16) / 25.4 * 96)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": width, "height": 1000})
    unfold_everything(page)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    overflow = "all => all.map(e => e.scrollWidth - e.clientWidth)"
    assert max(page.eval_on_selector_all(".numbers", overflow)) == 0


@pytest.mark.parametrize(("scheme", "lighter"), [("light", False), ("dark", True)])
def test_formulas_stand_out_from_the_page(page, scheme, lighter):
    page.emulate_media(color_scheme=scheme)
    picture = page.locator(".equation .math").first.screenshot()
    grey = np.asarray(Image.open(io.BytesIO(picture)).convert("L"), int)
    background = np.median(grey)
    assert (background < 128) == lighter
    assert np.mean(np.abs(grey - background) > 100) > 0.03


def test_a_figures_command_remakes_it_from_a_fresh_install(page, run, tmp_path):
    clone = Checkout.fresh(tmp_path / "clone")
    shutil.copy(ROOT / "Makefile", clone.folder)
    plain = {"PATH": "/usr/bin:/bin", "PYTHON": os.path.realpath(sys.executable)}
    for name in ("fig05", "mine"):
        shell(page.locator(f"#{name} .command").inner_text(), clone.folder, env=plain)
        ours, theirs = (Image.open(each.results / f"figures/{name}.png") for each in (clone, run))
        assert ours.tobytes() == theirs.tobytes()
    assert {path.stem for path in clone.results.glob("figures/*")} == {"fig05", "mine"}


@pytest.fixture
def webkit(run):
    """Sends WebDriver commands to WebKit, the engine of Safari and of every iPhone."""
    if not (shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")):
        pytest.skip("WebKitWebDriver or xvfb-run is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"]
    driver = subprocess.Popen(command, start_new_session=True)
    http = requests.Session()
    http.trust_env = False  # no proxy
    http.mount("http://", HTTPAdapter(max_retries=Retry(connect=10, backoff_factor=0.1)))

    def send(path, **body):
        reply = http.post(f"http://127.0.0.1:{port}/{path}", json=body, timeout=60)
        assert reply.ok, reply.text
        return reply.json()["value"]

    try:
        session = send("session", capabilities={})["sessionId"]
        yield lambda path, **body: send(f"session/{session}/{path}", **body)
    finally:
        os.killpg(driver.pid, signal.SIGTERM)
        driver.wait()


def test_in_webkit_evidence_unfolds_and_back_closes_an_enlarged_figure(webkit, run):
    def value(expression):
        time.sleep(0.5)  # for the page to settle
        return webkit("execute/sync", script=f"return {expression}", args=[])

    def click(selector):
        [element] = webkit("element", using="css selector", value=selector).values()
        webkit(f"element/{element}/click")

    webkit("url", url=(run.results / "report/index.html").as_uri())
    assert value("document.documentElement.scrollWidth <= innerWidth")
    click("#findings .see")
    assert value("document.querySelector('#clmt-theorem details').open")
    for way_out in (lambda: webkit("back"), lambda: click("#viewer button")):
        click("#fig13 .picture")
        place = value("scrollY")
        assert value("viewer.open && viewer.querySelector('img').height > 0.9 * innerHeight")
        way_out()
        assert value("[viewer.open, scrollY, location.hash]") == [False, place, "#clmt-theorem"]
