"""The default search: every learner is cross-validated within the training rows, and the good ones are blended."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from farina.engine.tasks import Recipe
from farina.models.steps import Branch, Chain, Join, Sum, run_in_blocks
from farina.parallel import in_parallel
from farina.records import Floats, Indices
from farina.search.blending import blend_weights
from farina.search.learners import Fitted, Learner, fit_learner, measured_rows
from farina.search.outcomes import Trial
from farina.search.roster import EFFORT, committee, inner_fold_count, roster
from farina.tables.samples import Samples, spans
from farina.tables.splitting import Fit, Split, random_folds
from farina.tables.writing import Rows


def inner_folds(samples: Samples, fit: Fit, output: int | None = None) -> list[Split]:
    rows = fit.train if output is None else measured_rows(samples, output, fit.train)
    return random_folds(samples, rows, inner_fold_count(len(np.unique(samples.groups[rows]))), fit.seed)


def out_of_fold(samples: Samples, fit: Fit, folds: list[Split], chains: list[Chain], width: int) -> Floats:
    predictions = np.full((len(samples.given), width), np.nan)
    for fold, steps in zip(folds, chains, strict=True):
        predictions[fold.test] = run_in_blocks(steps, samples.x[fold.test])
    return predictions[fit.train]


@dataclass(frozen=True)
class Candidate:
    fit: int
    position: int
    output: int
    learner: Learner


def candidates(samples: Samples, fit: Fit, index: int, preset: str, evolved: Recipe | None = None) -> list[Candidate]:
    found = [(k, learner) for k in range(len(samples.outputs)) for learner in roster(samples, k, fit.train, preset)]
    if evolved:
        # A committee has no validation rows to stop on, so the evolved topology is regularized instead.
        recipe = (
            evolved
            if evolved.algorithm == "adam"
            else replace(Recipe.usual(evolved.hidden, "bayes"), activations=evolved.activations, max_epochs=60)
        )
        found += [(k, committee(recipe, ", from the genetic search")) for k in range(len(samples.outputs))]
    return [Candidate(index, position, *pair) for position, pair in enumerate(found)]


def try_candidate(samples: Samples, fit: Fit, candidate: Candidate, preset: str) -> Trial:
    output, learner = candidate.output, candidate.learner
    folds, column = inner_folds(samples, fit, output), samples.outputs[output]
    fitted = fit_learner(
        learner, samples, output, [fold.train for fold in folds], EFFORT[preset].inner_restarts, fit.seed
    )
    predictions = out_of_fold(samples, fit, folds, [one.steps for one in fitted], column.width)
    if column.levels is None:
        predictions = np.clip(predictions, column.low, column.high)
    squares = np.square(predictions - samples.y[fit.train, spans(samples.outputs)[output]]).sum(axis=1)
    return Trial(
        fit=candidate.fit,
        position=candidate.position,
        name=learner.name,
        output=output,
        recipe=learner.recipe,
        score=float(np.sqrt(np.nanmean(squares))),
        networks=sum(one.networks for one in fitted),
        epochs=sum(one.epochs for one in fitted),
        predictions=predictions,
    )


@dataclass(frozen=True)
class Blend:
    steps_for: Callable[[Indices], tuple[Chain, Chain]]
    """Training rows -> the blend and the best single networks."""
    predictions: Floats
    table: Rows


def choose_blend(samples: Samples, fit: Fit, tried: list[tuple[Candidate, Trial]], preset: str, threads: int) -> Blend:
    places, single, blended, table = spans(samples.outputs), {}, [], []
    weights: dict[Candidate, float] = {}
    for k, output in enumerate(samples.outputs):
        pairs = [(candidate, trial) for candidate, trial in tried if candidate.output == k]
        predictions = np.stack([np.asarray(trial.predictions) for _, trial in pairs], axis=-1)
        judged = ~np.isnan(predictions[:, 0, 0])
        errors = (predictions - samples.y[fit.train, places[k], None])[judged].reshape(-1, len(pairs))
        simple = sum(c.learner.name in ("mean", "linear", "quadratic") for c, _ in pairs)
        shares = blend_weights(errors, len(np.unique(samples.groups[fit.train][judged])), simple)
        weights |= {candidate: float(share) for (candidate, _), share in zip(pairs, shares, strict=True) if share}
        single[k] = min((pair for pair in pairs if pair[0].learner.recipe), key=lambda pair: pair[1].score)[0]
        blended.append(predictions[..., shares > 0] @ shares[shares > 0])
        table += [
            {
                "output": output.name,
                "candidate": t.name,
                "inner_rmse": t.score,
                "weight": float(share),
                "networks": t.networks,
                "epochs": t.epochs,
            }
            for (_, t), share in zip(pairs, shares, strict=True)
        ]

    def steps_for(rows: Indices) -> tuple[Chain, Chain]:
        def refit(candidate: Candidate) -> Fitted:
            return fit_learner(
                candidate.learner, samples, candidate.output, [rows], EFFORT[preset].final_restarts, fit.seed
            )[0]

        needed = list(dict.fromkeys([*single.values(), *weights]))
        fitted = dict(zip(needed, in_parallel(refit, needed, threads), strict=True))
        blends, networks = [], []
        for k, output in enumerate(samples.outputs):
            members = [
                Branch(name=c.learner.name, weight=w, steps=fitted[c].steps)
                for c, w in weights.items()
                if c.output == k
            ]
            blends.append(Branch(name=output.name, steps=[Sum(branches=members)]))
            networks.append(Branch(name=output.name, steps=fitted[single[k]].best_network or []))
        return [Join(branches=blends)], [Join(branches=networks)]

    return Blend(steps_for, np.hstack(blended), table)
