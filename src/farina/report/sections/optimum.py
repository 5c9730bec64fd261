"""The settings to run, the confirmation runs, and the response surface."""

from functools import partial
from typing import Any

import numpy as np

from farina.report.document import (
    Block,
    Blocks,
    Figure,
    Folded,
    Points,
    Text,
    fraction,
    joined,
    number,
    p_value,
    setting,
    table,
)
from farina.report.figures import optimum as figures
from farina.report.figures.diagnostics import residual_panels
from farina.report.findings import goal_outputs, recommendation
from farina.report.results import Results
from farina.report.sections.data import ANOVA, equation
from farina.study import Goal
from farina.tables.samples import Column


def _wish(name: str, goal: Goal) -> str:
    aim = {"target": f"bring {name} to {goal.target}", "within": f"keep {name}"}.get(goal.aim, f"{goal.aim} {name}")
    limits = [
        f"{word} {value:g}"
        for word, value in (
            ("at least", goal.min),
            ("at most", goal.max),
            ("weight", goal.weight if goal.weight != 1 else None),
        )
        if value is not None
    ]
    return aim + f" ({', '.join(limits)})" * bool(limits)


def _choices(results: Results, goals: list[Column]) -> Blocks:
    given = results.problem.roles.encoding.given[:12]
    columns: dict[str, Any] = {c.name: (c.label, setting) for c in given} | {
        f"{o.name}_predicted": (o.label, setting) for o in goals
    }
    rows = []
    for row in results.rows("choices"):
        rows.append(row | {"choice": row["choice"] + ", as predicted" * (row["choice"] == "best measured run")})
        for suffix, title in (("measured", "…as measured"), ("surface", "…by the response surface")):
            if values := {f"{o.name}_predicted": row[key] for o in goals if (key := f"{o.name}_{suffix}") in row}:
                rows.append(
                    {
                        "choice": title,
                        **values,
                        "desirability": rows[-1].pop("desirability") if suffix == "measured" else None,
                    }
                )
    yield table(
        "Settings to choose from, with the selected model's predictions.",
        rows,
        {"choice": "Choice", **columns, "desirability": ("Desirability", fraction)},
    )
    if len(front := results.rows("pareto")) > 1:
        yield Folded(
            f"The Pareto front, {len(front)} settings",
            [table("The Pareto front: no goal can improve here unless another suffers.", front, columns)],
        )


def optimum(results: Results) -> Blocks:
    assert results.fitted
    if goals := goal_outputs(results):
        yield Text(f"The goals: {joined([_wish(name, goal) for name, goal in results.study.goals.items()], 20)}.")
        yield Points(recommendation(results))
        yield from _choices(results, goals)
        if len(figures.contour_factors(results)) == 2:
            caption = (
                "Predictions over the two leading factors, with the others as at the starred setting. Pale areas are"
                " extrapolation."
            )
            yield Figure("contours", caption, partial(figures.contours, results, results.fitted.model, goals))
        if len(results.rows("pareto")) > 1 and len(goals) > 1:
            yield Figure(
                "trade_offs",
                "What one goal costs another along the front.",
                partial(figures.trade_offs, results, goals),
            )
            yield Figure(
                "parallel_coordinates",
                "Each line is a setting of the front; the thick one is recommended.",
                partial(figures.parallel_coordinates, results, goals),
            )
            yield Figure(
                "hypervolume",
                "The search has converged where the population's hypervolume levels off.",
                partial(figures.hypervolume, results),
            )
    if runs := results.rows("confirmation"):
        values = {key: (key.capitalize(), setting) for key in ("predicted", "measured", "lower", "upper")}
        columns = {
            "run": "Run",
            "output": ("Output", results.label),
            "replicates": "Replicates",
            **values,
            "error_percent": "Error %",
            "inside": "Inside",
        }
        yield table("Confirmation runs. The interval is for the mean of that many replicates.", runs, columns)


def _surface_of(results: Results, output: Column) -> list[Block]:
    terms = results.rows("surface_coefficients", output=output.name)
    blocks: list[Block] = [
        Text(
            f"{form.capitalize()}: {output.name} = "
            + equation(
                [(row[form], row["term"] * (row["term"] != "intercept")) for row in terms], 4 if form == "coded" else 7
            ),
            "code",
        )
        for form in ("coded", "actual")
    ]
    for row in results.rows("surface_stationary", output=output.name):
        place = ", ".join(
            f"{name} {setting(value)}"
            for name, value in row.items()
            if name not in ("output", "kind", "predicted", "within_ranges")
        )
        where = "within" if row["within_ranges"] else "outside"
        blocks.append(
            Text(
                f"The stationary point is a {row['kind']} of {number(row['predicted'])}, {where} the measured ranges,"
                f" at {place}."
            )
        )
    blocks.append(
        table(
            f"Analysis of variance of {output.name}; each term is tested with all the others in the model.",
            results.rows("surface_anova", output=output.name),
            ANOVA,
        )
    )
    return [
        *blocks,
        table(
            f"Coefficients of {output.name}.",
            terms,
            {
                "term": "Term",
                "coded": "Coded",
                "se": "SE",
                "p": ("p", p_value),
                "actual": ("Actual", partial(number, digits=7)),
            },
        ),
    ]


def response_surface(results: Results) -> Blocks:
    fits = results.rows("surface_fit")
    if not fits:
        return
    coding = [
        f"({row['input']} − {setting(row['center'])}) / {setting(row['half_range'])}"
        for row in results.rows("surface_coding", output=fits[0]["output"])
    ]
    yield Text(
        "Second-order polynomials, fitted to all rows. "
        + f"Factors are coded as {joined(coding, 15)}. " * bool(coding)
        + "A category's effects sum to zero, so its last level has minus the sum of the others."
    )
    caption = (
        "Fit of the response surfaces. Predicted R² comes from PRESS, which leaves out one row while its replicates"
        " stay in: it can be more flattering than the held-out R² above."
    )
    shares = {
        key: (name, fraction)
        for key, name in (("r2", "R²"), ("adjusted_r2", "Adjusted R²"), ("predicted_r2", "Predicted R²"))
    }
    yield table(caption, fits, {"output": "Output", **shares, "residual_sd": "Residual SD", "cv_percent": "CV %"})
    outputs = [output for output in results.outputs if results.rows("surface_fit", output=output.name)]
    series = {
        o.label: (
            np.array(
                [[row["fitted"], row["studentized"]] for row in results.rows("surface_residuals", output=o.name)[:1000]]
            ).T
        )
        for o in outputs
    }
    yield Figure(
        "surface_residuals",
        "Residuals of the response surfaces.",
        partial(residual_panels, series, "fitted", "studentized residual"),
    )
    for output in outputs:
        blocks = _surface_of(results, output)
        yield from (
            [Folded(f"Equations and ANOVA of {output.name}", blocks)]
            if len(outputs) > 3
            else [Text(output.label, "heading"), *blocks]
        )
