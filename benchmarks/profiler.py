"""How long the profiler takes to redraw after a slider moves, in Chromium.

Measures the walnut example, and default blends of 7 inputs and 5 outputs. Give the paths of reports to measure those.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import yaml
from common import ROOT, print_header, print_row, simulated_table
from playwright.sync_api import sync_playwright

import farina

MOVES = 60
BLEND_ROWS = (200, 1000)
# From the event, at the start of a frame, until that frame has been laid out and painted.
MOVING = """async (moves) => {
  const slider = document.querySelector(".profiler input[type=range]");
  slider.scrollIntoView({block: "center"});
  const times = [];
  for (let move = 0; move < moves; move++) {
    await new Promise((resolve) => setTimeout(resolve, 30));
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = Number(slider.min) + ((slider.max - slider.min) * move) / moves;
    slider.dispatchEvent(new Event("input"));
    await new Promise((resolve) => setTimeout(resolve));
    times.push(performance.now() - start);
  }
  return times;
}"""


def blend_report(rows, folder):
    table = simulated_table(rows, 7, 5)
    table.to_csv(folder / f"blend_{rows}.csv", index=False)
    study = {"table": f"blend_{rows}.csv", "simulated": True, "split": {"test": 0.1}}
    study |= {"inputs": list(table.columns[:7]), "outputs": list(table.columns[7:])}
    path = folder / "studies" / f"blend_{rows}.yaml"
    path.parent.mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump(study))
    return farina.run(path).report


def processor_seconds(session):
    """Of the page's own thread, which other work on the machine disturbs less than it does the clock."""
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def measure(reports):
    print_header("report", "first move, ms", "median, ms", "slowest, ms", "processor, ms a move")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        for report in reports:
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.goto(report.absolute().as_uri())
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})
            before = processor_seconds(session)
            times = np.array(page.evaluate(MOVING, MOVES), float)
            used = 1000 * (processor_seconds(session) - before) / MOVES
            print_row(report.parent.name, times[0], np.median(times), times.max(), used)
            page.close()


def main():
    if sys.argv[1:]:
        measure(map(Path, sys.argv[1:]))
        return
    with tempfile.TemporaryDirectory() as folder:
        blends = [blend_report(rows, Path(folder)) for rows in BLEND_ROWS]
        measure([farina.run(ROOT / "studies/walnut.yaml").report, *blends])


if __name__ == "__main__":
    main()
