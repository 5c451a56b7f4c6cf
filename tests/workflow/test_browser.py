"""The report as a reader meets it: in Chromium, alone in a folder, with no network."""

import io
import shutil
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

from tests.workflow.checkout import ROOT, Checkout, shell

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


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
    checkout = Checkout.fresh(tmp_path_factory.mktemp("run"), overlay)
    checkout.run()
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


def test_the_first_screen_has_the_findings_with_the_theorem_first(page):
    findings = page.locator("#findings li").all()
    assert [in_view(each) for each in findings] == [True] * 9
    assert "not equivalent in general" in findings[0].inner_text()
    page.set_viewport_size({"width": 390, "height": 760})
    assert in_view(findings[0])
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_every_link_leads_somewhere_and_a_finding_to_its_evidence(page, run):
    links = page.eval_on_selector_all("a[href^='#']", "all => all.map(a => a.hash.slice(1))")
    ids = page.eval_on_selector_all("[id]", "all => all.map(e => e.id)")
    figures = {path.stem for path in run.results.glob("figures/*.png")}
    assert figures < set(links) <= set(ids)
    assert len(ids) == len(set(ids))
    page.locator("#findings .see").first.click()
    claim = page.locator("#clmt-theorem")
    assert in_view(claim)
    assert not claim.locator("table").first.is_visible()
    claim.locator("summary").click()
    assert claim.locator("table").first.is_visible()


def test_a_figure_enlarges_and_closes(page):
    picture = page.locator("#fig13 img")
    before = picture.bounding_box()
    page.locator("#fig13").get_by_role("button", name="Enlarge").click()
    assert picture.bounding_box()["height"] > max(before["height"], 680)
    page.keyboard.press("Escape")
    assert picture.bounding_box()["height"] == before["height"]
    picture.click()
    assert picture.bounding_box()["width"] > 1200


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
    from pypdf import PdfReader

    page.emulate_media(media="print")
    titles = page.locator(".figure h3").all_inner_texts()
    heading = page.locator(".figure h3").first.evaluate(
        "e => parseFloat(getComputedStyle(e).fontSize)"
    )
    sheets = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert round(sheets[0].mediabox.width) == 595
    printed = []
    for sheet in sheets:
        headings = []

        def note(text, ctm, matrix, font, size, headings=headings):
            text = normalize("NFKC", text.strip())  # which takes ligatures apart
            if size > 0.95 * heading and text in titles:  # a link to a figure is smaller
                headings.append(text)

        sheet.extract_text(visitor_text=note)
        assert len(headings) == len(sheet.images), headings
        printed += headings
    assert printed == titles


@pytest.mark.parametrize(("scheme", "lighter"), [("light", False), ("dark", True)])
def test_formulas_stand_out_from_the_page(page, scheme, lighter):
    page.emulate_media(color_scheme=scheme)
    picture = page.locator(".equation .math").first.screenshot()
    grey = np.asarray(Image.open(io.BytesIO(picture)).convert("L"), int)
    background = np.median(grey)
    assert (background < 128) == lighter
    assert np.mean(np.abs(grey - background) > 100) > 0.03


@pytest.mark.parametrize("name", ["fig05", "mine"])
def test_a_figures_command_remakes_that_figure_alone(page, run, tmp_path, name):
    copy = run.copy(tmp_path / "copy")
    for path in copy.results.glob(f"figures/{name}.*"):
        path.unlink()
    before = copy.made()
    shell(page.locator(f"#{name} .command").inner_text(), copy.folder)
    remade = {path for path, time in copy.made().items() if before.get(path) != time}
    assert remade == {f"figures/{name}.png", f"figures/{name}.pdf"}
    ours, theirs = (Image.open(each.results / f"figures/{name}.png") for each in (copy, run))
    assert ours.tobytes() == theirs.tobytes()
