"""Templates. HTML ones escape all text."""

import csv
import json
from pathlib import Path
from typing import Any

from jinja2.sandbox import SandboxedEnvironment

from farina.report.terms import Explainer
from farina.templating import OPTIONS, fill


def render(template: str, **values: Any) -> str:
    return fill("farina.report", template, explained=Explainer(), **values)


def index_page(summaries: dict[str, str]) -> str:
    """`summaries` holds each study's summary.txt, which is empty if it has not run."""
    lines = {name: summary.splitlines() for name, summary in summaries.items() if summary}
    return render("index.html.j2", title="Studies", studies=lines)


def filled_template(template: Path, results: Path) -> str:
    """A Markdown template that looks figures up with `metrics(folder)` and `rows(folder, table, **where)`."""

    def metrics(folder: str) -> Any:
        return json.loads((results / folder / "metrics.json").read_bytes())

    def rows(folder: str, table: str, **where: str) -> list[dict[str, str]]:
        with (results / folder / "tables" / f"{table}.csv").open(encoding="utf-8-sig", newline="") as file:
            return [row for row in csv.DictReader(file) if all(row[name] == value for name, value in where.items())]

    environment = SandboxedEnvironment(**OPTIONS)
    environment.filters["f"] = lambda value, digits=3: f"{float(value):.{digits}f}"
    environment.filters["g"] = lambda value, digits=3: f"{float(value):.{digits}g}"
    return environment.from_string(template.read_text("utf-8")).render(metrics=metrics, rows=rows)
