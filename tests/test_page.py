"""The report as a page: its opening, terms and links, and what a browser makes of it."""

import shutil
from html.parser import HTMLParser
from itertools import product
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pytest
from support import analysis_of, execute, needs, simulated

import farina
from farina.report.document import Figure, Text
from farina.report.downloads import downloads_of
from farina.report.sections.maps import maps_of_surfaces
from farina.report.terms import TERMS, Explainer, terms_in

SWEEP = "sweep: {topologies: [2], restarts: 1}\nsplit: {test: 0.25}\n"
STUDIES = {
    "pâte 1": "table: data/raw/dough.csv\ninputs: [a, b, c]\noutputs: [y (g), z]\nresponse_surface: {}\n"
    "goals: {y (g): maximize, z: minimize}\noptimize: {generations: 5}\n",
    "parts": "table: data/raw/dough.csv\ninputs: [a, b]\noutputs: [z]\nrepeat: {by: site}\n",
}


def test_a_term_is_linked_once_and_other_text_stays_text():
    html = Explainer()("<b> has a held-out RMSE of 2, and an adjusted R² & RMSE")
    assert html.startswith("&lt;b&gt; has a <a ")
    assert html.endswith(">adjusted R²</a> &amp; RMSE")
    assert html.count("<a ") == 3


def test_the_terms_of_a_meaning_are_listed_too():
    assert [term.name for term in terms_in(["the knee", "kneel by the sea"])] == ["knee", "Pareto front"]
    assert len({term.anchor for term in TERMS}) == len(TERMS)


def test_a_download_without_a_description_is_listed_all_the_same():
    found = downloads_of(["export/new.txt", "export/supplement.docx", "tables/a.csv", "north/tables/a.csv"])
    assert list(found.described) == ["export/supplement.docx", "export/new.txt"]
    assert found.tables == ["tables/a.csv"]


@pytest.mark.parametrize(("interaction", "pairs"), [(0, []), (2, [["a", "c"]])])
def test_two_levels_get_contours_only_where_factors_interact(interaction, pairs):
    frame = pd.DataFrame(list(product([-1, 1], repeat=4)), columns=list("abcd"))
    noise = 0.1 * frame.a * frame.b * frame.c + 0.05 * frame.b * frame.c * frame.d
    frame["y"] = 20 + 3 * frame.a + 2 * frame.b + frame.c + interaction * frame.a * frame.c + noise
    blocks = list(maps_of_surfaces(analysis_of(frame, response_surface={}).process(None).surfaces))
    figures = [block.draw() for block in blocks if isinstance(block, Figure) and block.name == "surface_contours"]
    assert [[panel.get_xlabel(), panel.get_ylabel()] for figure in figures for panel in figure.axes] == pairs
    assert isinstance(blocks[-1], Text)
    assert "only for pairs that interact" in blocks[-1].text


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links = []
        self.ids = []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.links += [attributes[name] for name in ("href", "src") if name in attributes]
        self.ids += [attributes["id"]] if "id" in attributes else []


def linked_files(path):
    parts = [urlsplit(link) for link in Page(path).links if not link.startswith(("data:", "#"))]
    assert not [part for part in parts if part.scheme or part.netloc]
    return {(path.parent / unquote(part.path)).resolve() for part in parts}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Of a plain study, a repeated one and a comparison."""
    folder = tmp_path_factory.mktemp("pages").resolve()
    (folder / "studies").mkdir()
    (folder / "data/raw").mkdir(parents=True)
    frame = simulated(48).rename(columns={"y": "y (g)"})
    frame = frame.assign(z=(frame.a + frame.b).round(2), site=np.repeat(["north #1", "süd"], 24))
    frame.to_csv(folder / "data/raw/dough.csv", index=False)
    for name, study in STUDIES.items():
        (folder / f"studies/{name}.yaml").write_text(study + SWEEP, "utf-8")
        farina.run(folder / f"studies/{name}.yaml")
    execute("farina", "compare", "data/raw/dough.csv", "-y", "y (g)", "-x", "kind", "-x", "site", cwd=folder)
    assert len(list(folder.rglob("report.html"))) == 5
    return folder / "results"


@pytest.mark.slow
def test_no_link_is_dead(results):
    for path in results.rglob("*.html"):
        page = Page(path)
        assert len(page.ids) == len(set(page.ids))
        assert {unquote(link[1:]) for link in page.links if link.startswith("#")} <= set(page.ids)
        assert [file for file in linked_files(path) if not file.is_file()] == []


@pytest.mark.slow
def test_every_published_file_is_linked(results):
    for path in results.rglob("report.html"):
        folders = [path.parent / name for name in (".", "tables", "figures", "export")]
        published = {file for folder in folders for file in folder.glob("*") if file.is_file()}
        assert published - linked_files(path) == {path}


@pytest.mark.slow
def test_reports_link_to_each_other_and_to_the_index(results):
    index = results / "index.html"
    assert linked_files(index) == set(results.glob("*/report.html"))
    assert all(index in linked_files(path) for path in results.rglob("report.html"))
    family = set((results / "parts").rglob("report.html"))
    assert all(family - {path} <= linked_files(path) for path in family)


@pytest.mark.slow
def test_the_selected_model_repeats_no_perspective(results):
    names = {path.stem for path in results.glob("pâte 1/figures/*.png")}
    assert {"contours", "surface_3d"} <= names
    assert "contours_3d" not in names


@pytest.fixture
def tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1280, "height": 900})
        browser.close()


@pytest.mark.slow
@needs("chromium")
def test_a_page_asks_for_nothing_and_opens_with_its_answer_and_a_picture(results, tab):
    requests = []
    faults = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: faults.append(message.text))  # where a blocked request would show
    pages = sorted(results.rglob("*.html"))
    for path in pages:
        tab.goto(path.as_uri())
        if path.name == "report.html":
            assert tab.locator("#summary figure").count() == 1
            assert tab.locator("#summary figure").bounding_box()["y"] < 600
            assert tab.locator("figure, .table").count() == tab.locator(".files:has(a)").count()
    assert len([url for url in requests if not url.startswith("data:")]) == len(pages)
    assert faults == []
    tab.goto((results / "pâte 1/report.html").as_uri())
    assert tab.locator("h3").first.inner_text() == "Which setting should I run?"
    assert {"held-out", "knee", "desirability", "selected model"} <= set(tab.locator("#terms dt").all_inner_texts())
    assert "(g) (g)" not in tab.inner_text("main")


@pytest.mark.slow
@needs("chromium")
def test_on_a_phone_figures_enlarge_and_tables_say_that_they_scroll(results, tab):
    from playwright.sync_api import expect

    tab.goto((results / "pâte 1/report.html").as_uri())
    hint = tab.locator("#models .scrolls").first
    figure = tab.locator("#diagnostics figure").first
    expect(hint).to_be_hidden()
    expect(figure.locator("button")).to_be_hidden()
    tab.set_viewport_size({"width": 390, "height": 800})
    expect(hint).to_be_visible()
    figure.locator("button").click()
    assert figure.locator("img").bounding_box()["width"] > 800
    assert tab.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.slow
@needs("chromium")
@needs("pdftotext")
def test_printing_keeps_the_folded_tables(results, tab, tmp_path):
    tab.goto((results / "pâte 1/report.html").as_uri())
    tab.pdf(path=tmp_path / "report.pdf")
    printed = " ".join(execute("pdftotext", "report.pdf", "-", cwd=tmp_path).stdout.split())
    folded = tab.locator("details .table b").all_text_contents()
    assert len(folded) > 3
    assert [label for label in folded if label not in printed] == []
    assert tab.locator("details[open]").count() == 0
