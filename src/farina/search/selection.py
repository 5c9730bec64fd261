"""From one fit's trials to its model: a blend, the winner of a study's own searches, or a typed-in network."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from farina.errors import FarinaError
from farina.models.domain import Domain
from farina.models.intervals import Margin, fit_margin
from farina.models.model import Model
from farina.models.nesting import find_nestings
from farina.models.published import PublishedNetwork
from farina.models.steps import Chain, Dense, run
from farina.records import Floats
from farina.search import automatic
from farina.search.bench import bench_of, describe
from farina.search.outcomes import Evolved, Selection, Trial
from farina.search.protocol import Winner, find_winners, retrain
from farina.study import Study, Sweep
from farina.tables.names import resolve
from farina.tables.samples import Samples, spans
from farina.tables.scaling import Scale, fit_scale
from farina.tables.splitting import Fit, identical_rows
from farina.tables.writing import Rows

REFITS = 3  # of a hold-out model, to show the spread of its sensitivities


@dataclass(frozen=True)
class _Choice:
    steps: Chain
    rivals: dict[str, Chain]
    predictions: Floats
    """Out of fold, for the fit's training rows."""
    refits: list[Chain] = field(default_factory=list)
    tables: dict[str, Rows] = field(default_factory=dict)


def _search_row(name: str, found: Winner | Evolved) -> dict[str, Any]:
    cost = {"networks": found.networks, "epochs": found.epochs}
    return {"search": name, **describe(found.recipe), "validation_loss": found.score, **cost}


def _choose_blend(
    samples: Samples, study: Study, fit: Fit, trials: list[Trial], evolved: Evolved | None, threads: int
) -> _Choice:
    candidates = automatic.candidates(samples, fit, 0, study.preset, evolved.recipe if evolved else None)
    late = [automatic.try_candidate(samples, fit, candidate, study.preset) for candidate in candidates[len(trials) :]]
    blend = automatic.choose_blend(
        samples, fit, list(zip(candidates, trials + late, strict=True)), study.preset, threads
    )
    steps, network = blend.steps_for(fit.train)
    folds = automatic.inner_folds(samples, fit)[:REFITS] if study.split.test else []
    refits, rivals, tables = (
        [blend.steps_for(fold.train)[0] for fold in folds],
        {"network": network},
        {"sweep": blend.table},
    )
    if evolved:
        rivals["genetic"] = retrain(samples, study, fit, evolved.recipe, [fit.train], threads)[0]
        tables["searches"] = [_search_row("genetic", evolved)]
    return _Choice(steps, rivals, blend.predictions, refits, tables)


def _choose_winner(
    samples: Samples, study: Study, sweep: Sweep, fit: Fit, trials: list[Trial], evolved: Evolved | None, threads: int
) -> _Choice:
    winners, tables = find_winners(bench_of(samples, study, fit), study, sweep, trials, evolved, threads)
    best = min(winners, key=lambda name: winners[name].score)
    tables["searches"] = [_search_row(name, winner) | {"selected": name == best} for name, winner in winners.items()]
    # The winner's own validation errors are flattered by its selection, so intervals come from fresh folds.
    folds, recipe = automatic.inner_folds(samples, fit), winners[best].recipe
    if all(output.levels for output in samples.outputs):  # classes have no intervals
        folds = folds[:REFITS]
    on_all = recipe.algorithm == "bayes"
    refits = retrain(samples, study, fit, recipe, [fold.train for fold in folds] + [fit.train] * on_all, threads)
    steps = refits.pop() if on_all else winners[best].steps
    rivals = {name: winner.steps for name, winner in winners.items() if len(winners) > 1}
    predictions = automatic.out_of_fold(samples, fit, folds, refits, samples.y.shape[1])
    return _Choice(steps, {"network": steps, **rivals}, predictions, refits if study.split.test else [], tables)


def _published_steps(samples: Samples, fit: Fit, network: PublishedNetwork) -> Chain:
    """The network's steps, reordered to the study's columns."""
    features, outputs = samples.encoding.feature_names, [output.name for output in samples.outputs]
    try:
        columns = np.array([features.index(resolve(name, features, "input")) for name in network.inputs])
        rows = [network.outputs.index(resolve(name, network.outputs, "network output")) for name in outputs]
    except FarinaError as error:
        raise FarinaError(f"The typed-in network does not match the study: {error}") from None
    if samples.y.shape[1] != len(outputs):
        raise FarinaError("A typed-in network predicts numbers, but an output of the study holds categories.")
    fill = fit_scale(samples.x[fit.train], "standard", drop_constant=False).fill[columns]
    pick = Scale(columns=columns, fill=fill, offset=np.zeros(len(columns)), divisor=np.ones(len(columns)))
    return [pick, *network.steps(), Dense(weights=np.eye(len(network.outputs))[rows], bias=np.zeros(len(rows)))]


def _margins(samples: Samples, fit: Fit, predictions: Floats, level: float) -> list[Margin | None]:
    margins: list[Margin | None] = []
    settings = identical_rows(samples.given[fit.train])
    for k, (output, place) in enumerate(zip(samples.outputs, spans(samples.outputs), strict=True)):
        measured, predicted = samples.measured[fit.train, k], predictions[:, place.start]
        known = ~np.isnan(measured + predicted)
        predicted = np.clip(predicted[known], output.low, output.high)
        margins.append(None if output.levels else fit_margin(measured[known], predicted, settings[known], level))
    return margins


def select(
    samples: Samples,
    study: Study,
    fit: Fit,
    trials: list[Trial],
    evolved: Evolved | None,
    domain: Domain,
    threads: int,
    published: PublishedNetwork | None = None,
) -> Selection:
    trials = sorted(trials, key=lambda trial: trial.position)
    if published:
        steps = _published_steps(samples, fit, published)
        choice = _Choice(steps, {"network": steps}, run(steps, samples.x[fit.train]))
    elif study.sweep:
        choice = _choose_winner(samples, study, study.sweep, fit, trials, evolved, threads)
    else:
        choice = _choose_blend(samples, study, fit, trials, evolved, threads)
    model = Model(
        simulated=study.is_simulated,
        encoding=samples.encoding,
        outputs=samples.outputs,
        level=study.interval,
        margins=_margins(samples, fit, choice.predictions, study.interval),
        nestings=find_nestings(samples.outputs, samples.measured[fit.train]),
        domain=domain,
        steps=choice.steps,
    )
    tables = choice.tables | ({"ga": evolved.history} if evolved else {})
    return Selection(model=model, rivals=choice.rivals, refits=choice.refits, tables=tables)
