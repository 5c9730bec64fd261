"""Makes the manual's pictures again, by doing each job in the app. Needs Chromium, LibreOffice and pdftoppm.

./bootstrap python docs/pictures.py
"""

import html
import io
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests"))

from browsing import chromium  # noqa: E402
from clicking import Tab, opened, serving  # noqa: E402
from office import converted  # noqa: E402
from support import RAW, execute  # noqa: E402

WIDTH = 1000
HEIGHT = 960
FIGURE_WIDTH = 520


def save(name: str, content: bytes, width: int = WIDTH, height: int = HEIGHT) -> None:
    """Shrunk to the width, and cut off at the height."""
    picture = Image.open(io.BytesIO(content)).convert("RGB")
    picture.thumbnail((width, 2 * width), Image.Resampling.LANCZOS)
    picture = picture.crop((0, 0, picture.width, min(height, picture.height)))
    picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(DOCS / "pictures" / f"{name}.png", optimize=True)


def as_csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False).encode()


def predicting(tab: Tab, folder: Path) -> None:
    tab.home().click("Try the flatbread example")
    tab.arrives_at("table").says("The rows form 9 curves along time")
    save("app", tab.page.screenshot())
    tab.run("Fit the model")
    save("predicting", tab.page.screenshot(), height=860)


def optimizing(tab: Tab, folder: Path) -> None:
    table = pd.read_csv(RAW / "flatbread.csv").drop(columns=["moisture", "density"])
    tab.home().bring("baking.csv", as_csv(table))
    tab.ask("Find the best setting")
    tab.pick("What matters", "conductivity")
    tab.command("--maximize conductivity")
    tab.run("Find the setting")
    save("optimizing", (folder / "results/baking/figures/contours.png").read_bytes(), FIGURE_WIDTH)


def simulated_trial() -> pd.DataFrame:
    """Four cultivars with and without irrigation, in four blocks."""
    means = {"irrigated": [6.0, 6.2, 6.9, 5.3], "rainfed": [5.0, 5.2, 5.9, 5.0]}
    plots = [
        (block, water, cultivar, mean + shift)
        for block, shift in {"I": 0, "II": 0.2, "III": -0.1, "IV": 0.1}.items()
        for water in means
        for cultivar, mean in zip("ABCD", means[water], strict=True)
    ]
    table = pd.DataFrame(plots, columns=["block", "water", "cultivar", "yield (t/ha)"])
    table["yield (t/ha)"] += np.random.default_rng(1).normal(0, 0.25, len(table))
    return table.round(2)


def comparing(tab: Tab, folder: Path) -> None:
    tab.home().bring("simulated_trial.csv", as_csv(simulated_trial()))
    tab.ask("Compare treatments")
    tab.pick("What did you measure?", "yield (t/ha)")
    tab.pick("Which columns hold the treatments?", "water", "cultivar")
    tab.command()
    tab.run("Compare them")
    save("comparing", (folder / "results/simulated_trial/figures/means_within_1.png").read_bytes(), FIGURE_WIDTH)


def curves(tab: Tab, folder: Path) -> None:
    tab.home().bring("extrudate.csv", (RAW / "extrudate.csv").read_bytes())
    tab.ask("Follow curves")
    tab.pick("What did you follow?", "aoa")
    tab.type("Limit of aoa", 20)
    tab.command("=20")
    tab.run("Fit the curves")
    save("curves", (folder / "results/extrudate/figures/curves_1.png").read_bytes(), FIGURE_WIDTH)


def planning(tab: Tab, folder: Path) -> None:
    tab.home().click("Plan an experiment")
    tab.arrives_at("plan")
    factors = {"Factor 1": ("heat", "°C", 40, 80, 1), "Factor 2": ("time", "min", 10, 60, 5)}
    for factor, entries in factors.items():
        for label, text in zip(["Name", "Unit", "from", "to", "in steps of"], entries, strict=True):
            tab.type(label, text, within=factor)
    tab.type("Name", "yield", within="Result 1")
    tab.says("13 runs")
    tab.click("Make the run sheet")
    sheet = tab.download(tab.arrives_at("study").link("Download experiment.xlsx"))

    runs = pd.read_excel(io.BytesIO(sheet), engine="calamine")
    simulated_yield = 60 - (runs["heat (°C)"] - 68) ** 2 / 40 - (runs["time (min)"] - 45) ** 2 / 90
    runs["yield"] = (simulated_yield + np.random.default_rng(0).normal(0, 1, len(runs))).round(1)
    filled = io.BytesIO()
    runs.to_excel(filled, index=False, engine="xlsxwriter")
    tab.drop("experiment.xlsx", filled.getvalue())
    tab.says("Run heat")
    tab.click("Propose the next runs")
    tab.says("holds these runs")
    save("planning", tab.page.get_by_role("tabpanel").screenshot(), height=640)


def paper(tab: Tab, folder: Path) -> None:
    pdf = converted(folder / "results/simulated_trial/export/tables.docx", "pdf")
    execute("pdftoppm", "-png", "-r", "100", "-singlefile", pdf.name, "page", cwd=pdf.parent)
    page = Image.open(pdf.with_name("page.png")).convert("RGB")
    printed = io.BytesIO()
    ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 24, "white").save(printed, "png")
    save("paper", printed.getvalue(), height=556)


def new_samples(tab: Tab, folder: Path) -> None:
    table = pd.read_csv(RAW / "flatbread.csv")
    is_new = table.oven_temperature == 249
    tab.home().bring("two_ovens.csv", as_csv(table[~is_new]))
    tab.ask("Predict")
    tab.pick("What do you want to predict?", "conductivity")
    tab.command()
    tab.run("Fit the model")
    tab.tab("Predict")
    tab.drop("baked_at_249.csv", as_csv(table[is_new]))
    tab.arrives_at("predict").says("How the model holds up")
    tab.page.locator(".parity canvas, .parity svg").wait_for()
    save("new-samples", tab.page.screenshot(), height=576)


def audits(tab: Tab, folder: Path) -> None:
    command = "farina audit baking"
    lines = execute(*command.split(), cwd=folder).stdout.splitlines()
    printed = html.escape("\n".join([f"> {command}", *lines]))
    style = "display: inline-block; padding: 16px; font-size: 15px; color: #eee; background: #20242a"
    tab.page.set_content(f'<pre style="{style}">{printed}</pre>')
    save("audits", tab.page.locator("pre").screenshot())


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "bread trial"
        folder.mkdir()
        with chromium() as browser, serving(folder) as address, opened(browser, address, WIDTH, HEIGHT) as tab:
            for job in (predicting, optimizing, comparing, curves, planning, paper, new_samples, audits):
                job(tab, folder)


if __name__ == "__main__":
    main()
