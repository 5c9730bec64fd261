"""The response surfaces of all outputs, as tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from farina.analysis.screening_effects import Alias
from farina.experiment.terms import is_square
from farina.models.headings import beside
from farina.tables.writing import ResultTable, filled, tabulate

if TYPE_CHECKING:
    from farina.analysis.surface_statistics import Coefficient, SurfaceAnalysis

Rows = Iterator[Mapping[str, Any]]


def coefficients_side_by_side(surfaces: Sequence["SurfaceAnalysis"]) -> list[list["Coefficient | None"]]:
    """A line for each term but the blocks, with its coefficient in each surface that has it."""
    by_symbol = [{row.symbol: row for row in surface.coefficients if not row.is_block} for surface in surfaces]
    terms = {symbol: tuple(row.factors) for rows in by_symbol for symbol, row in rows.items()}
    symbols = sorted(terms, key=lambda symbol: (len(terms[symbol]), is_square(terms[symbol]), terms[symbol]))
    return [[rows.get(symbol) for rows in by_symbol] for symbol in symbols]


def signed(alias: Alias) -> str:
    return alias.symbol if alias.weight > 0 else f"−{alias.symbol}"


def _side_by_side_table(surfaces: Sequence["SurfaceAnalysis"]) -> ResultTable:
    outputs = [surface.output.name for surface in surfaces]
    symbol, term, *stars = beside(outputs, ["symbol", "term", *(f"{name}_stars" for name in outputs)])
    header = [symbol, term, *(heading for pair in zip(outputs, stars, strict=True) for heading in pair)]
    rows = []
    for line in coefficients_side_by_side(surfaces):
        first = next(filter(None, line))
        cells = [cell for row in line for cell in ((row.coded, row.stars) if row else (None, None))]
        rows.append([first.symbol, first.term, *cells])
    return ResultTable(header, rows)


def _stationary_table(surfaces: Sequence["SurfaceAnalysis"]) -> ResultTable:
    points = {surface.output.name: surface.stationary for surface in surfaces if surface.stationary}
    inputs = list(dict.fromkeys(name for point in points.values() for name in point.setting))
    rows = [
        [output, point.kind, *map(point.setting.get, inputs), point.predicted, point.within_ranges, point.near_ranges]
        for output, point in points.items()
    ]
    own = beside(inputs, ["output", "kind", "predicted", "within_ranges", "near_ranges"])
    return ResultTable([*own[:2], *inputs, *own[2:]], rows)


def _coefficients(surface: "SurfaceAnalysis") -> Rows:
    for row in surface.coefficients:
        yield row.model_dump(include={"term", "coded", "se", "p", "actual", "symbol", "vif"}) | {"stars": row.stars}


def _key(surface: "SurfaceAnalysis") -> Rows:
    for entry in surface.key:
        yield {
            "letter": entry.letter,
            "input": entry.factor.name,
            "center": entry.center,
            "half_range": entry.half_range,
        }


def _residuals(surface: "SurfaceAnalysis") -> Rows:
    runs = surface.runs
    outlying = {outlier.row for outlier in surface.outliers}
    for k, row in enumerate(runs.rows.tolist()):
        yield {
            "fitted": runs.fitted[k],
            "studentized": runs.studentized[k],
            "row": row,
            "spreadsheet_row": int(runs.spreadsheet_rows[k]),
            "rows_averaged": int(runs.rows_averaged[k]),
            "measured": runs.measured[k],
            "externally_studentized": runs.externally_studentized[k],
            "leverage": runs.leverage[k],
            "cooks_distance": runs.cooks_distance[k],
            "outlier": row in outlying,
        }


def _outliers(surface: "SurfaceAnalysis") -> Rows:
    for outlier in surface.outliers:
        # In surface_residuals.csv, 'studentized' is the internal one.
        names = {"studentized": "externally_studentized"}
        yield {names.get(name, name): value for name, value in outlier} | {"limit": surface.runs.outlier_limit}


def _box_cox(surface: "SurfaceAnalysis") -> Rows:
    if surface.box_cox:
        yield surface.box_cox.model_dump(exclude={"log_squares", "limit"})


def _effects(surface: "SurfaceAnalysis") -> Rows:
    if surface.screening is None:
        return
    for effect in surface.screening.effects:
        partial = [f"{alias.symbol} ({alias.weight:.2f})" for alias in effect.aliases if not alias.is_complete]
        yield effect.model_dump(exclude={"aliases"}) | {
            "error": "Lenth" if surface.screening.by_lenth else "residual",
            "aliases": ", ".join(signed(alias) for alias in effect.aliases if alias.is_complete),
            "partial_aliases": ", ".join(partial),
        }


def surface_tables(surfaces: Sequence["SurfaceAnalysis"]) -> dict[str, ResultTable]:
    def table(rows_of: Callable[["SurfaceAnalysis"], Iterable[Any]]) -> ResultTable:
        return tabulate(
            {"output": surface.output.name, **dict(row)} for surface in surfaces for row in rows_of(surface)
        )

    return filled(
        surface_coefficients=table(_coefficients),
        surface_all_coefficients=_side_by_side_table(surfaces),
        surface_coding=table(lambda surface: surface.coding),
        surface_key=table(_key),
        surface_anova=table(lambda surface: surface.anova),
        surface_fit=table(lambda surface: [dict(surface.fit) | {"lack_of_fit_p": surface.lack_of_fit_p}]),
        surface_residuals=table(_residuals),
        surface_outliers=table(_outliers),
        surface_box_cox=table(_box_cox),
        surface_effects=table(_effects),
        surface_stationary=_stationary_table(surfaces),
    )
