"""Templates. HTML ones escape all text."""

import csv
import json
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from jinja2.sandbox import SandboxedEnvironment

_OPTIONS: dict[str, Any] = {
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "undefined": StrictUndefined,
}


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    return Environment(loader=loader, autoescape=select_autoescape(["html.j2"]), **_OPTIONS)


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def index_page(summaries: dict[str, list[str]]) -> str:
    return render("index.html.j2", title="Studies", studies=summaries)


def filled_template(template: Path, results: Path) -> str:
    """A Markdown template that looks figures up with `metrics(folder)` and `rows(folder, table, **where)`."""

    def metrics(folder: str) -> Any:
        return json.loads((results / folder / "metrics.json").read_bytes())

    def rows(folder: str, table: str, **where: str) -> list[dict[str, str]]:
        with (results / folder / "tables" / f"{table}.csv").open(encoding="utf-8", newline="") as file:
            return [row for row in csv.DictReader(file) if all(row[name] == value for name, value in where.items())]

    environment = SandboxedEnvironment(**_OPTIONS)
    environment.filters["f"] = lambda value, digits=3: f"{float(value):.{digits}f}"
    environment.filters["g"] = lambda value, digits=3: f"{float(value):.{digits}g}"
    return environment.from_string(template.read_text("utf-8")).render(metrics=metrics, rows=rows)
