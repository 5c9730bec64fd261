"""Judging models on held-out rows. Nothing here feeds back into a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from farina.metrics import Metrics, class_metrics, confusion_matrix, regression_metrics
from farina.records import Floats, Indices
from farina.search.outcomes import Baselines, Selection
from farina.tables.samples import Column, Samples, spans
from farina.tables.splitting import Splits
from farina.tables.writing import Rows

REGRESSIONS = ("linear", "quadratic", "pls")


@dataclass(frozen=True)
class Predicted:
    responses: Floats
    values: Floats
    """The prediction, or the index of the predicted class."""


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, dict[str, Metrics]]
    tables: dict[str, Rows]


def score(output: Column, measured: Floats, predicted: Predicted) -> Metrics:
    known = ~np.isnan(measured)
    if output.levels is None:
        return regression_metrics(measured[known], predicted.values[known])
    return class_metrics(measured[known], predicted.values[known], predicted.responses[known])


def difference_p_value(differences: Floats, folds: Indices, groups: Indices, test_over_train: float) -> float | None:
    """Two-sided, for the mean of paired losses.

    Folds share training rows, so their variance is inflated as Nadeau and Bengio derive. A single test set
    gets the plain paired test over its groups.
    """
    from scipy.special import stdtr

    single = len(np.unique(folds)) == 1
    units = np.unique(groups if single else folds, return_inverse=True)[1]
    means = np.bincount(units, differences) / np.bincount(units)
    if len(means) < 2 or not np.any(means):
        return None
    variance = means.var(ddof=1) * (1 / len(means) + (0 if single else test_over_train))
    return float(2 * stdtr(len(means) - 1, -abs(means.mean()) / np.sqrt(variance))) if variance else 0.0


def _own_predictions(samples: Samples, selection: Selection, rows: Indices) -> dict[str, list[Predicted]]:
    models = {"selected": selection.model} | {
        name: selection.variant(steps) for name, steps in selection.rivals.items()
    }
    found = {}
    for name, model in models.items():
        responses = model.respond(samples.given[rows])
        values = model.decide(responses)
        found[name] = [Predicted(responses[:, place], values[:, k]) for k, place in enumerate(spans(samples.outputs))]
    return found


def _confusion(output: Column, measured: Floats, predicted: Floats) -> dict[str, Rows]:
    levels = output.levels or []
    counts = confusion_matrix(measured, predicted, len(levels)).astype(int)
    return {
        "confusion": [
            {"output": output.name, "measured": levels[a], "predicted": levels[b], "rows": int(counts[a, b])}
            for a, b in np.argwhere(counts)
        ],
        "recall": [
            {"output": output.name, "class": level, "rows": int(row.sum()), "recall": float(row[k] / row.sum())}
            for k, (level, row) in enumerate(zip(levels, counts, strict=True))
            if row.sum()
        ],
    }


def _comparison(output: Column, losses: dict[str, Floats], folds: Indices, groups: Indices, ratio: float) -> Rows:
    """The selected model and the single network, each against every other model."""
    return [
        {
            "output": output.name,
            "model": model,
            "against": other,
            "mean_loss_difference": float(np.mean(losses[model] - losses[other])),
            "p": difference_p_value(losses[model] - losses[other], folds, groups, ratio),
        }
        for model in ("selected", "network", "genetic_starts")
        for other in losses
        if model in losses and other not in ("selected", model)
    ]


def evaluate(
    samples: Samples, row_numbers: Indices, splits: Splits, selections: list[Selection], baselines: Baselines
) -> Evaluation:
    judged = [(fit, selection) for fit, selection in zip(splits.fits, selections, strict=True) if len(fit.test)]
    rows = np.concatenate([fit.test for fit, _ in judged])
    folds = np.repeat(np.arange(len(judged)), [len(fit.test) for fit, _ in judged])
    ratio = float(np.mean([len(fit.test) / len(fit.train) for fit, _ in judged]))
    per_fold = [_own_predictions(samples, selection, fit.test) for fit, selection in judged]
    intervals = [
        s.model.interval(np.hstack([p.responses for p in own["selected"]]))
        for (_, s), own in zip(judged, per_fold, strict=True)
    ]
    lower, upper = (np.vstack(side) for side in zip(*intervals, strict=True))
    seen = {"training": splits.fits[-1].train, "all": np.arange(len(samples.given))}
    in_sample = {name: _own_predictions(samples, selections[-1], which) for name, which in seen.items()}

    metrics: dict[str, dict[str, Metrics]] = {}
    tables: dict[str, Rows] = {name: [] for name in ("predictions", "metrics", "comparison", "confusion", "recall")}
    for k, (output, place) in enumerate(zip(samples.outputs, spans(samples.outputs), strict=True)):
        measured = samples.measured[rows, k]
        known = np.flatnonzero(~np.isnan(measured))
        models = {
            name: Predicted(
                np.vstack([own[name][k].responses for own in per_fold]),
                np.concatenate([own[name][k].values for own in per_fold]),
            )
            for name in per_fold[0]
        }
        models |= {
            name: Predicted(r, r.argmax(axis=1) * 1.0 if output.levels else r[:, 0])
            for name, r in baselines[output.name].items()
        }
        metrics[output.name] = scores = {name: score(output, measured, predicted) for name, predicted in models.items()}
        if output.levels is None:
            inside = (lower[known, place.start] <= measured[known]) & (measured[known] <= upper[known, place.start])
            scores["selected"]["coverage"] = float(inside.mean())
        else:
            for name, table in _confusion(output, measured[known], models["selected"].values[known]).items():
                tables[name] += table
        tables["metrics"] += [
            {"output": output.name, "model": name, "rows": "held-out", **values} for name, values in scores.items()
        ]
        tables["metrics"] += [
            {
                "output": output.name,
                "model": name,
                "rows": which,
                **score(output, samples.measured[seen[which], k], own[name][k]),
            }
            for which, own in in_sample.items()
            for name in ("selected", "network")
            if which == "training" or len(seen["training"]) < len(seen["all"])
        ]
        errors = {name: (predicted.values - measured)[known] for name, predicted in models.items()}
        losses = {name: (error != 0) * 1.0 if output.levels else error**2 for name, error in errors.items()}
        tables["comparison"] += _comparison(output, losses, folds[known], samples.groups[rows[known]], ratio)
        tables["predictions"] += [
            {
                "row": int(row_numbers[rows[i]]),
                "fold": judged[folds[i]][0].name,
                "output": output.name,
                "model": name,
                "measured": output.show(measured[i]),
                "predicted": output.show(predicted.values[i]),
            }
            for name, predicted in models.items()
            for i in known
        ]
    return Evaluation(metrics, {name: table for name, table in tables.items() if table})


def for_plots(predictions: Rows) -> Rows:
    """The predictions that the report draws: those of the searches' winners, thinned if there are very many."""
    drawn = [row for row in predictions if row["model"] in ("selected", "sweep", "genetic")]
    every = -(-len(drawn) // 4000)
    return [row for row in drawn if row["row"] % every == 0] if len({row["row"] for row in drawn}) > 1000 else drawn


def headline_metrics(parts: dict[str, dict[str, dict[str, Metrics]]]) -> dict[str, Any]:
    """The few figures worth comparing between commits, to six digits. A study that is not repeated has the part ''."""

    def brief(metrics: Metrics) -> dict[str, float]:
        return {
            name: float(f"{value:.6g}")
            for name in ("rmse", "r2", "error_rate")
            if (value := metrics.get(name)) is not None
        }

    found = {
        part: {
            output: {name: brief(models[name]) for name in ("selected", "network", "linear")}
            for output, models in outputs.items()
        }
        for part, outputs in parts.items()
    }
    return found.get("", found)
