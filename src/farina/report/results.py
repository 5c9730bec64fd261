"""Everything that a report is written from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from farina.models.model import Model
from farina.study import Study
from farina.tables.problem import Problem
from farina.tables.samples import Column
from farina.tables.splitting import Splits
from farina.tables.writing import Rows

_MODEL_NAMES = {
    "selected": "selected model",
    "network": "single network",
    "mean": "mean",
    "linear": "linear regression",
    "quadratic": "quadratic regression",
    "pls": "PLS",
    "gaussian_process": "Gaussian process",
    "extra_trees": "extra trees",
    "sweep": "sweep's winner",
    "genetic": "genetic search's winner",
    "genetic_starts": "genetic initial weights",
    "random_starts": "random restarts, equal cost",
}


def model_name(model: str, output: Column | None = None) -> str:
    for_classes = (
        {"mean": "commonest class", "linear": "linear discriminant analysis"} if output and output.levels else {}
    )
    return for_classes.get(model, _MODEL_NAMES[model])


@dataclass(frozen=True)
class Fitted:
    splits: Splits
    model: Model
    network: Model
    calculator: str


@dataclass(frozen=True)
class Results:
    name: str
    problem: Problem
    tables: dict[str, Rows]
    provenance: dict[str, Any]
    fitted: Fitted | None
    """None for the whole of a repeated study, whose parts hold the models."""

    @property
    def study(self) -> Study:
        return self.problem.study

    @property
    def outputs(self) -> list[Column]:
        return self.problem.roles.outputs

    @property
    def numeric_outputs(self) -> list[Column]:
        return [output for output in self.outputs if not output.levels]

    @property
    def title(self) -> str:
        return ": ".join(filter(None, [" ".join((self.study.title or self.name).split()), self.problem.roles.name]))

    def label(self, name: str) -> str:
        return self.problem.table.column(name).label

    def rows(self, table: str, **where: Any) -> Rows:
        return [row for row in self.tables.get(table, []) if all(row.get(key) == value for key, value in where.items())]

    @cached_property
    def held_out(self) -> dict[str, dict[str, dict[str, Any]]]:
        """{output: {model: metrics}}"""
        return {
            o.name: {row["model"]: row for row in self.rows("metrics", output=o.name, rows="held-out")}
            for o in self.outputs
        }

    def error(self, output: Column, model: str) -> float:
        return float(self.held_out[output.name][model]["error_rate" if output.levels else "rmse"])

    def p(self, output: Column, model: str, against: str) -> float | None:
        p: float | None = self.rows("comparison", output=output.name, model=model, against=against)[0]["p"]
        return p

    def is_uninformative(self, output: Column) -> bool:
        """Held-out error is within 5% of always guessing the mean, or R² is under 0.1."""
        r2 = self.held_out[output.name]["selected"].get("r2")
        return self.error(output, "selected") > 0.95 * self.error(output, "mean") or (r2 is not None and r2 < 0.1)
