"""Which inputs matter, by several methods. All but the connection weights treat the model as a black box."""

from collections.abc import Sequence

import numpy as np

from farina.analysis.connection_weights import connection_weights
from farina.analysis.sobol import sobol_indices
from farina.models.model import Model
from farina.records import Floats, Indices
from farina.search.outcomes import Selection
from farina.tables.samples import Column, Samples, spans
from farina.tables.splitting import Fit
from farina.tables.writing import Rows

MANY_INPUTS = 200  # beyond this, only the methods whose cost does not grow with the square of the inputs
CURVE_POINTS, SOBOL_EVALUATIONS, PERMUTED_ROWS, MAX_REFITS = 21, 25_000, 1000, 5


def typical_row(columns: list[Column], given: Floats) -> Floats:
    """Each number at its mean, each category at its commonest level."""
    known = [values[~np.isnan(values)] for values in given.T]
    return np.array(
        [
            np.nan if not len(v) else np.bincount(v.astype(int)).argmax() if c.levels else v.mean()
            for c, v in zip(columns, known, strict=True)
        ]
    )


def _paths(columns: list[Column], given: Floats) -> list[Floats]:
    """The values that each input takes: its mean ± 1 SD, or its levels."""
    points, paths = CURVE_POINTS if len(columns) <= MANY_INPUTS else 3, []
    for column, values in zip(columns, given.T, strict=True):
        known = values[~np.isnan(values)]
        known = known if len(known) > 1 else np.zeros(2)
        paths.append(
            np.unique(known) if column.levels else known.mean() + known.std(ddof=1) * np.linspace(-1, 1, points)
        )
    return paths


def _curves(model: Model, center: Floats, paths: list[Floats]) -> list[Floats]:
    curves: list[Floats] = []
    for first in range(0, len(paths), 100):
        some = paths[first : first + 100]
        lengths = list(map(len, some))
        rows = np.tile(center, (sum(lengths), 1))
        rows[np.arange(len(rows)), first + np.repeat(np.arange(len(some)), lengths)] = np.concatenate(some)
        curves += np.split(model.respond(rows), np.cumsum(lengths)[:-1])
    return curves


def _swings(model: Model, curves: list[Floats]) -> Floats:
    """Outputs x inputs: half the range of the output, or of the class probability that moves most."""
    ranges = np.array([np.ptp(curve, axis=0) / 2 for curve in curves]).T
    return np.array([ranges[place].max(axis=0) for place in spans(model.outputs)])


def _sobol(model: Model, given: Floats, seed: int) -> dict[str, tuple[Floats, Floats]]:
    """Inputs are drawn independently, each from its own measured distribution."""
    columns = model.encoding.given
    known = [np.sort(values[~np.isnan(values)]) if not np.isnan(values).all() else np.zeros(1) for values in given.T]

    def respond(points: Floats) -> Floats:
        drawn = [
            values[(shares * len(values)).astype(int)]
            if column.levels
            else np.interp(shares * (len(values) - 1), np.arange(len(values)), values)
            for column, values, shares in zip(columns, known, points.T, strict=True)
        ]
        return model.respond(np.column_stack(drawn))

    points = int(np.clip(2 ** np.floor(np.log2(SOBOL_EVALUATIONS / (len(columns) + 2))), 128, 4096))
    values, margins = sobol_indices(respond, len(columns), spans(model.outputs), points, seed)
    return {name: (values[k], margins[k]) for k, name in enumerate(("sobol_first", "sobol_total"))}


def _permutation(samples: Samples, judged: Sequence[tuple[Model, Indices]], seed: int) -> Floats:
    """Outputs x inputs: the rise in held-out RMSE when an input takes the value of a random row."""
    generator, inputs = np.random.default_rng(seed), samples.given.shape[1]
    squares, counts = np.zeros((inputs + 1, samples.y.shape[1])), np.zeros(samples.y.shape[1])
    for model, test in judged:
        rows = np.resize(
            generator.permutation(test), int(np.clip(PERMUTED_ROWS // len(judged), min(len(test), 20), 5 * len(test)))
        )
        given = np.tile(samples.given[rows], (inputs + 1, 1, 1))
        for k in range(inputs):
            given[k, :, k] = samples.given[generator.integers(len(samples.given), size=len(rows)), k]
        errors = model.respond(given.reshape(-1, inputs)).reshape(inputs + 1, len(rows), -1) - samples.y[rows]
        squares += np.nansum(errors**2, axis=1)
        counts += (~np.isnan(samples.y[rows])).sum(axis=0)
    rmse = np.sqrt([(squares / np.maximum(counts, 1))[:, place].sum(axis=1) for place in spans(samples.outputs)])
    rises: Floats = rmse[:, :-1] - rmse[:, -1:]
    return rises


def correlated_inputs(samples: Samples) -> Rows:
    """Numeric inputs that the others largely determine (variance inflation above 5), with their closest partner."""
    columns = [
        k
        for k, c in enumerate(samples.encoding.given)
        if not c.levels and len(np.unique(np.nan_to_num(samples.given[:, k]))) > 1
    ]
    columns = columns[:: -(-len(columns) // MANY_INPUTS)] if columns else []
    if len(columns) < 2:
        return []
    values = samples.given[:, columns]
    r = np.corrcoef(np.where(np.isnan(values), np.nanmean(values, axis=0), values).T)
    inflation = np.linalg.inv(r + 1e-9 * np.eye(len(r))).diagonal()
    partner, names = np.abs(r - np.eye(len(r))).argmax(axis=1), [samples.encoding.given[k].name for k in columns]
    return [
        {"input": names[k], "closest": names[partner[k]], "r": float(r[k, partner[k]])}
        for k in np.flatnonzero(inflation > 5)
    ]


def sensitivity(samples: Samples, fits: list[Fit], selections: list[Selection], seed: int) -> dict[str, Rows]:
    """Of the last fit's model. The other fits show the spread, and lend their held-out rows to permutation."""
    final, train = selections[-1], fits[-1].train
    model, network = final.model, final.network
    refits = [selection.model for selection in selections[:-1]] or list(map(final.variant, final.refits))
    judged = [(selection.model, fit.test) for fit, selection in zip(fits, selections, strict=True) if len(fit.test)]
    columns, given, places = model.encoding.given, samples.given[train], spans(model.outputs)
    center, paths = typical_row(columns, given), _paths(columns, given)
    curves, few = _curves(model, center, paths), len(columns) <= MANY_INPUTS
    swings = _swings(model, curves)
    methods: dict[str, dict[str, Floats]] = {"about_mean": {"value": swings}}
    if few and len(refits) > 1:
        chosen = refits[:: -(-len(refits) // MAX_REFITS)]
        methods["about_mean"]["sd_over_refits"] = np.std(
            [_swings(m, _curves(m, center, paths)) for m in chosen], axis=0, ddof=1
        )
    if few:
        for name, (values, margins) in _sobol(model, given, seed).items():
            methods[name] = {"value": values, "lower": values - margins, "upper": values + margins}
        methods["permutation"] = {"value": _permutation(samples, judged, seed)}
    for name, values in connection_weights(network).items():
        pooled = [
            np.abs(values[p]).mean(axis=0) if o.levels else values[p.start]
            for o, p in zip(model.outputs, places, strict=True)
        ]
        methods[name] = {"value": np.array(pooled)}

    table, response_curves = [], []
    for k, (output, place) in enumerate(zip(model.outputs, places, strict=True)):
        for method, figures in methods.items():
            for i, column in enumerate(model.encoding.inputs if method in ("garson", "olden") else columns):
                row: dict[str, object] = {"output": output.name, "input": column.name, "method": method}
                row |= {name: float(values[k, i]) for name, values in figures.items()}
                if method == "about_mean" and not (column.levels or output.levels) and np.ptp(paths[i]):
                    row["slope"] = float((curves[i][-1] - curves[i][0])[place.start] / np.ptp(paths[i]))
                table.append(row)
        response_curves += [
            {"output": output.name, "input": column.name, "setting": column.show(value), "predicted": float(predicted)}
            for column, path, curve in zip(columns, paths, curves, strict=True)
            if few and not output.levels
            for value, predicted in zip(path, curve[:, place.start], strict=True)
        ]
    overall = (swings / np.maximum(swings.sum(axis=1, keepdims=True), 1e-300)).mean(axis=0)
    tables = {
        "sensitivity": table,
        "sensitivity_overall": [
            {"input": columns[i].name, "share": float(overall[i])} for i in np.argsort(-overall, kind="stable")
        ],
        "response_curves": response_curves,
        "correlated_inputs": correlated_inputs(samples),
    }
    return {name: rows for name, rows in tables.items() if rows}
