"""The second-order response-surface analysis that papers print beside a network. It describes all rows."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np

from farina.analysis.least_squares import LeastSquares, anova_row, effect_codes, independent, least_squares, two_sided_p
from farina.models.intervals import pure_error
from farina.records import Floats
from farina.study import Surface
from farina.tables.names import resolve
from farina.tables.problem import Problem
from farina.tables.samples import Column
from farina.tables.splitting import identical_rows
from farina.tables.writing import Rows

MAX_COLUMNS = 150
Term = tuple[int, ...]
"""The factors that it multiplies; () is the constant."""


@dataclass(frozen=True)
class CodedFactor:
    column: Column
    levels: Floats
    center: float = 0.0
    half_range: float = 1.0
    is_category: bool = False

    def columns(self, values: Floats, coded: bool) -> Floats:
        if self.is_category:
            return effect_codes(values, self.levels)
        return ((values - self.center) / self.half_range if coded else values)[:, None]

    def names(self) -> list[str]:
        return (
            [f"{self.column.name}[{self.column.text(v)}]" for v in self.levels[:-1]]
            if self.is_category
            else [self.column.name]
        )


def _code(column: Column, values: Floats, total: float | None = None, is_block: bool = False) -> CodedFactor:
    """The extremes become -1 and 1; in a central composite design, the factorial levels do."""
    levels, counts = np.unique(values, return_counts=True)
    if column.levels or is_block or total:
        return CodedFactor(column, levels, half_range=total or 1.0, is_category=not total)
    composite = len(levels) == 5 and max(counts[[0, 4]]) < min(counts[[1, 3]])
    low, high = levels[[1, 3]] if composite else levels[[0, -1]]
    return CodedFactor(column, levels, (low + high) / 2, (high - low) / 2 or 1.0)


def _term_columns(term: Term, factors: list[CodedFactor], values: Floats, coded: bool = True) -> Floats:
    parts = (factors[k].columns(values[:, k], coded) for k in term)
    return reduce(lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(len(a), -1), parts, np.ones((len(values), 1)))


@dataclass(frozen=True)
class FittedSurface:
    output: str
    factors: list[CodedFactor]
    terms: list[Term]
    components: list[int]
    values: Floats
    fit: LeastSquares

    def matrix(self, values: Floats, coded: bool = True) -> Floats:
        return np.hstack([_term_columns(term, self.factors, values, coded) for term in self.terms])

    def selector(self, *terms: Term) -> Floats:
        """The rows of the identity that pick these terms' coefficients."""
        widths = [_term_columns(term, self.factors, self.values[:1]).shape[1] for term in self.terms]
        rows: Floats = np.eye(sum(widths))[np.repeat([term in terms for term in self.terms], widths)]
        return rows

    def name(self, term: Term) -> str:
        names = [self.factors[k].column.name for k in term]
        return f"{names[0]}²" if len(term) == 2 and term[0] == term[1] else " × ".join(names) or "intercept"

    def column_names(self, term: Term) -> list[str]:
        if not any(self.factors[k].is_category for k in term):
            return [self.name(term)]
        return reduce(
            lambda left, right: [f"{a} × {b}" for a in left for b in right], (self.factors[k].names() for k in term)
        )

    def test(self, source: str, contrasts: Floats) -> dict[str, Any]:
        return anova_row(
            source, self.fit.extra_squares(contrasts), len(contrasts), (self.fit.variance, self.fit.freedom)
        )

    def predict(self, inputs: Floats) -> Floats:
        """For the average block, whose effect codes are all zero."""
        padded = np.full((len(inputs), len(self.factors)), np.nan)
        padded[:, : inputs.shape[1]] = inputs
        return self.matrix(padded) @ self.fit.coefficients


def _estimable(candidates: list[Term], factors: list[CodedFactor], values: Floats) -> list[Term]:
    """In order, each term that is not aliased with those before it and leaves a residual."""
    terms, x = list[Term](), np.empty((len(values), 0))
    for term in candidates:
        wider = np.hstack([x, _term_columns(term, factors, values)])
        has_parents = len(term) < 2 or all((k,) in terms for k in term)
        if has_parents and x.shape[1] < wider.shape[1] < min(len(values), MAX_COLUMNS) and independent(wider):
            terms, x = [*terms, term], wider
    return terms


def fit_surface(problem: Problem, output: Column) -> FittedSurface | None:
    """None if the table has too many inputs, or too few complete rows, for the main effects."""
    study, inputs = problem.study, problem.roles.encoding.inputs
    settings, names = study.response_surface or Surface(), [column.name for column in inputs]
    columns = inputs + [problem.table.column(name) for name in filter(None, [settings.block])]
    values, y = np.column_stack([problem.table[column.name] for column in columns]), problem.table[output.name]
    known = ~np.isnan(values.sum(axis=1) + y)
    values, y = values[known], y[known]
    if len(inputs) > 15 or len(y) < len(columns) + 2:
        return None
    components = (
        [names.index(resolve(name, names, "input")) for name in study.mixture.components] if study.mixture else []
    )
    total = study.mixture.total if study.mixture else None
    factors = [
        _code(column, values[:, k], total if k in components else None, k >= len(inputs))
        for k, column in enumerate(columns)
    ]
    # Scheffé's form: the components' own terms take the constant's place, and they have no squares.
    candidates: list[Term] = [(k,) for k in components] or [()]
    candidates += [(k,) for k in [*range(len(inputs), len(columns)), *range(len(inputs))] if k not in components]
    candidates += [
        pair for pair in combinations(range(len(inputs)), 2) if (pair[0] in components) == (pair[1] in components)
    ]
    candidates += [
        (k, k)
        for k in range(len(inputs))
        if k not in components and not factors[k].is_category and len(factors[k].levels) > 2
    ]
    terms = _estimable(candidates, factors, values)
    while True:
        x = np.hstack([_term_columns(term, factors, values) for term in terms])
        surface = FittedSurface(output.name, factors, terms, components, values, least_squares(x, y))
        parents = {(k,) for term in terms if len(term) == 2 for k in term} | {
            (),
            (len(inputs),),
            *((k,) for k in components),
        }
        p_values = {
            term: surface.test("", surface.selector(term)).get("p", 0.0) for term in terms if term not in parents
        }
        weakest = max(p_values, key=p_values.__getitem__, default=None)
        if settings.reduce_at is None or weakest is None or p_values[weakest] <= settings.reduce_at:
            return surface
        terms = [term for term in terms if term != weakest]


def _anova(surface: FittedSurface) -> Rows:
    """Each term is tested with all the others in the model."""
    fit, blending = surface.fit, [term for term in surface.terms if len(term) == 1 and term[0] in surface.components]
    rows = [anova_row("model", fit.total - fit.squares, len(fit.coefficients) - 1, (fit.variance, fit.freedom))]
    if len(blending) > 1:
        rows.append(surface.test("linear blending", np.diff(surface.selector(*blending), axis=0)))
    rows += [
        surface.test(surface.name(term), surface.selector(term))
        for term in surface.terms
        if term and term not in blending
    ]
    rows.append(anova_row("residual", fit.squares, fit.freedom))
    squares, freedom = pure_error(fit.y, identical_rows(surface.values))
    if 0 < freedom < fit.freedom:
        rows.append(
            anova_row("lack of fit", fit.squares - squares, fit.freedom - freedom, (squares / freedom, freedom))
        )
        rows.append(anova_row("pure error", squares, freedom))
    return [*rows, anova_row("total", fit.total, len(fit.y) - 1)]


def _stationary_point(surface: FittedSurface) -> Rows:
    """Of the numeric factors, averaged over categories and blocks."""
    numeric = [k for k, factor in enumerate(surface.factors) if not factor.is_category and (k,) in surface.terms]
    if surface.components or not any(len(set(term)) < len(term) for term in surface.terms):
        return []
    slope, curvature = np.zeros(len(numeric)), np.zeros((len(numeric), len(numeric)))
    for term in surface.terms:
        if term and set(term) <= set(numeric):
            value, places = (surface.selector(term) @ surface.fit.coefficients)[0], tuple(map(numeric.index, term))
            (slope if len(term) == 1 else curvature)[places] = value
    curvature += curvature.T
    eigenvalues = np.linalg.eigvalsh(curvature)
    if np.abs(eigenvalues).min() <= 1e-9 * np.abs(eigenvalues).max():
        return []
    point = np.full((1, len(surface.factors)), np.nan)
    point[0, numeric] = [
        surface.factors[k].center + surface.factors[k].half_range * x
        for k, x in zip(numeric, np.linalg.solve(curvature, -slope), strict=True)
    ]
    signs = Counter(np.sign(eigenvalues))
    inside = all(surface.factors[k].levels[0] <= point[0, k] <= surface.factors[k].levels[-1] for k in numeric)
    predicted = np.nan_to_num(surface.matrix(point)) @ surface.fit.coefficients
    kind = "saddle" if len(signs) > 1 else "minimum" if signs[1] else "maximum"
    return [
        {
            "kind": kind,
            **{surface.factors[k].column.name: float(point[0, k]) for k in numeric},
            "predicted": float(predicted[0]),
            "within_ranges": inside,
        }
    ]


def surface_tables(surfaces: list[FittedSurface]) -> dict[str, Rows]:
    tables: dict[str, Rows] = {}
    for surface in surfaces:
        fit, names = surface.fit, [name for term in surface.terms for name in surface.column_names(term)]
        # A hierarchical model spans the same space in coded and in actual units.
        actual = least_squares(surface.matrix(surface.values, coded=False), fit.y).coefficients
        with np.errstate(all="ignore"):
            p_values = two_sided_p(fit.coefficients / fit.standard_errors, fit.freedom)
            studentized = fit.residuals / np.sqrt(fit.variance * np.maximum(1 - fit.leverage, 1e-9))
        coefficients = zip(
            names,
            fit.coefficients.tolist(),
            fit.standard_errors.tolist(),
            p_values.tolist(),
            actual.tolist(),
            strict=True,
        )
        found: dict[str, Rows] = {
            "surface_coefficients": [
                dict(zip(("term", "coded", "se", "p", "actual"), row, strict=True)) for row in coefficients
            ],
            "surface_coding": [
                {"input": f.column.name, "center": float(f.center), "half_range": float(f.half_range)}
                for f in surface.factors
                if not f.is_category
            ],
            "surface_anova": _anova(surface),
            "surface_fit": [fit.summary()],
            "surface_residuals": [
                {"fitted": float(f), "studentized": float(s)}
                for f, s in zip(fit.y - fit.residuals, studentized, strict=True)
            ],
            "surface_stationary": _stationary_point(surface),
        }
        for name, rows in found.items():
            tables.setdefault(name, []).extend({"output": surface.output, **row} for row in rows)
    return {name: rows for name, rows in tables.items() if rows}
