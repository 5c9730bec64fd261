"""Driving a report's profiler in Chromium."""

import io
import re
import shutil
from contextlib import contextmanager

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from farina.exports import ProfilerScript
from farina.exports.tracing import trace
from farina.report.pages import render
from farina.report.sections.profiler import profiler_of


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


def write_profiler(path, analysis, optimum=None):
    """A page that holds only the profiler of the analysis's final model."""
    model = analysis.final.model
    trained = analysis.samples.given[analysis.splits.final.train]
    script = ProfilerScript.of(trace(model))
    block = profiler_of(model, script, analysis.experiment, trained=trained, optimum=optimum, uninformative=[])
    path.write_text('<!doctype html><meta charset="utf-8">' + render("profiler/profiler.html.j2", block=block), "utf-8")
    return path


@contextmanager
def visit(browser, path, **options):
    """Fails if the page raised an error, or asked for anything but itself."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
    context.set_default_timeout(10_000)
    page = context.new_page()
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith((path.as_uri(), "data:")) or faults.append(request.url))
    page.goto(path.as_uri())
    yield Profiler(page)
    context.close()
    assert faults == []


class Profiler:
    def __init__(self, page):
        self.page = page

    def part(self, name):
        return self.page.locator(f"#profiler-{name}")

    def field(self, place):
        return self.part(f"input-{place}")

    def slider(self, title):
        return self.page.get_by_label(f"Slider for {title}", exact=True)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    @property
    def results(self):
        return self.part("results").locator("output").all_text_contents()

    @property
    def notes(self):
        return self.part("notes").text_content()

    @property
    def setting(self):
        """A category as the index of its level."""
        fields = self.part("inputs").locator("select, input[type=text]").all()
        return np.array([float(field.input_value()) for field in fields])

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.part("paste").clear()
        self.part("paste").press("Control+V")
        return self.part("paste-status").text_content()

    def copied_text(self):
        self.part("copy").click()
        self.part("copied").get_by_text("Copied").wait_for()
        return self.page.evaluate("navigator.clipboard.readText()")

    def copied(self, **options):
        return pd.read_csv(io.StringIO(self.copied_text()), sep="\t", **options)

    def assert_shows(self, model, setting):
        """Each number and its interval are the model's, to the digits shown."""
        expected = model.predictions(np.array([setting], float))
        for output, text in zip(model.outputs, self.results, strict=True):
            shown = re.findall(r"-?[\d.]+", text.replace("−", "-"))
            values = [expected.of(output)[0], *(end[0] for end in expected.interval(output))]
            half_digit = 0.501 * 10.0 ** -len(shown[0].partition(".")[2])
            np.testing.assert_allclose(list(map(float, shown)), values, rtol=0, atol=half_digit)
        assert bool(self.notes) == expected.extrapolated[0]


def as_excel_copies(frame, **options):
    return frame.to_csv(sep="\t", index=False, lineterminator="\r\n", **options)
