"""The search, stage by stage. The workflow and the estimators both call these."""

from pathlib import Path

import numpy as np

from farina.errors import FarinaError
from farina.models.domain import Domain, fit_domain
from farina.models.intervals import Margin, fit_margin
from farina.models.model import Model
from farina.models.nesting import find_nestings
from farina.models.published import PublishedNetwork
from farina.models.steps import Chain, Dense, run
from farina.parallel import in_parallel
from farina.records import Floats
from farina.search import automatic
from farina.search.bench import bench_of, describe
from farina.search.outcomes import Evolved, Progress, Selection, Trial, unwatched
from farina.search.protocol import find_winners, retrain
from farina.search.roster import reduced_width
from farina.search.sweep import sweep_recipes, try_recipes
from farina.study import Genetic, Study, Sweep, Training
from farina.tables.names import resolve
from farina.tables.samples import Samples, spans
from farina.tables.scaling import Scale, fit_scale
from farina.tables.splitting import Fit, identical_rows
from farina.tables.writing import Rows


def run_sweep(
    samples: Samples,
    study: Study,
    fits: list[Fit],
    threads: int,
    shard: int = 0,
    shards: int = 1,
    progress: Progress = unwatched,
) -> list[Trial]:
    """This shard's share of the candidates of every fit."""
    if study.network:
        return []
    if study.sweep:
        recipes = sweep_recipes(
            study.sweep, study.training or Training(), len(samples.encoding.inputs), len(samples.outputs)
        )
        benches = {index: bench_of(samples, study, fit) for index, fit in enumerate(fits)}
        return try_recipes(benches, dict(list(enumerate(recipes))[shard::shards]), study.sweep, threads)
    # Dealt out kind by kind, so that each shard gets as many of the slow ones.
    every = [c for index, fit in enumerate(fits) for c in automatic.candidates(samples, fit, index, study.preset)]
    mine = sorted(every, key=lambda candidate: candidate.learner.name, reverse=True)[shard::shards]

    def attempt(turn: int) -> Trial:
        progress(turn / len(mine))
        return automatic.try_candidate(samples, fits[mine[turn].fit], mine[turn], study.preset)

    return in_parallel(attempt, range(len(mine)), threads)


def run_genetic(
    samples: Samples, study: Study, fit: Fit, threads: int, journal: Path | None = None, progress: Progress = unwatched
) -> Evolved | None:
    if not study.has_genetic_search:
        return None
    from farina.search.genetic import evolve_topology

    large = len(fit.train) > 1500 or samples.y.shape[1] > 20 or reduced_width(samples) > 40
    usual = Training(algorithm="adam", epochs=30) if large else Training(epochs=100)
    settings = study.genetic or Genetic(
        population=24, generations=10, activations=["tanh", "logistic"], step=(0.002, 0.03), momentum=(0.8, 0.95)
    )
    return evolve_topology(
        bench_of(samples, study, fit),
        settings,
        study.training or (Training() if study.genetic else usual),
        threads,
        journal,
        progress,
    )


def _margins(samples: Samples, fit: Fit, predictions: Floats, level: float) -> list[Margin | None]:
    margins: list[Margin | None] = []
    settings = identical_rows(samples.given[fit.train])
    for k, (output, place) in enumerate(zip(samples.outputs, spans(samples.outputs), strict=True)):
        measured, predicted = samples.measured[fit.train, k], predictions[:, place.start]
        known = ~np.isnan(measured + predicted)
        predicted = np.clip(predicted[known], output.low, output.high)
        margins.append(None if output.levels else fit_margin(measured[known], predicted, settings[known], level))
    return margins


def _select_own(
    samples: Samples, study: Study, sweep: Sweep, fit: Fit, trials: list[Trial], evolved: Evolved | None, threads: int
) -> tuple[dict[str, Chain], Floats, list[Chain], dict[str, Rows]]:
    winners, tables = find_winners(bench_of(samples, study, fit), study, sweep, trials, evolved, threads)
    best = min(winners, key=lambda name: winners[name].score)
    tables["searches"] = [
        {
            "search": name,
            **describe(w.recipe),
            "validation_loss": w.score,
            "networks": w.networks,
            "epochs": w.epochs,
            "selected": name == best,
        }
        for name, w in winners.items()
    ]
    # The winner's own validation errors are flattered by its selection, so intervals come from fresh folds.
    folds, recipe = automatic.inner_folds(samples, fit), winners[best].recipe
    if all(output.levels for output in samples.outputs):  # no intervals; a few refits show the spread
        folds = folds[:3]
    on_all = recipe.algorithm == "bayes"
    refits = retrain(samples, study, fit, recipe, [fold.train for fold in folds] + [fit.train] * on_all, threads)
    steps = refits.pop() if on_all else winners[best].steps
    chains = {"selected": steps, "network": steps} | (
        {name: w.steps for name, w in winners.items()} if len(winners) > 1 else {}
    )
    return chains, automatic.out_of_fold(samples, fit, folds, refits, samples.y.shape[1]), refits, tables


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


def run_selection(
    samples: Samples,
    study: Study,
    fit: Fit,
    trials: list[Trial],
    evolved: Evolved | None,
    domain: Domain,
    threads: int,
    published: PublishedNetwork | None = None,
) -> Selection:
    """The model of one fit, from that fit's trials."""
    trials = sorted(trials, key=lambda trial: trial.position)
    is_hold_out, refits, tables = bool(study.split.test), list[Chain](), dict[str, Rows]()
    if published:
        steps = _published_steps(samples, fit, published)
        chains, predictions = {"selected": steps, "network": steps}, run(steps, samples.x[fit.train])
    elif study.sweep:
        chains, predictions, refits, tables = _select_own(samples, study, study.sweep, fit, trials, evolved, threads)
    else:
        candidates = automatic.candidates(samples, fit, 0, study.preset, evolved.recipe if evolved else None)
        trials += [automatic.try_candidate(samples, fit, late, study.preset) for late in candidates[len(trials) :]]
        blend = automatic.choose_blend(samples, fit, list(zip(candidates, trials, strict=True)), study.preset, threads)
        chains = dict(zip(("selected", "network"), blend.steps_for(fit.train), strict=True))
        predictions, tables = blend.predictions, {"sweep": blend.table}
        refits = [blend.steps_for(fold.train)[0] for fold in automatic.inner_folds(samples, fit)[: 3 * is_hold_out]]
        if evolved:
            chains["genetic"] = retrain(samples, study, fit, evolved.recipe, [fit.train], threads)[0]
            tables["searches"] = [
                {
                    "search": "genetic",
                    **describe(evolved.recipe),
                    "validation_loss": evolved.score,
                    "networks": evolved.networks,
                    "epochs": evolved.epochs,
                }
            ]
    if evolved:
        tables["ga"] = [dict(row) for row in evolved.history]
    model = Model(
        simulated=study.is_simulated,
        encoding=samples.encoding,
        outputs=samples.outputs,
        level=study.interval,
        margins=_margins(samples, fit, predictions, study.interval),
        nestings=find_nestings(samples.outputs, samples.measured[fit.train]),
        domain=domain,
        steps=chains.pop("selected"),
    )
    return Selection(model=model, rivals=chains, refits=refits if is_hold_out else [], tables=tables)


def select_all(
    samples: Samples,
    study: Study,
    fits: list[Fit],
    trials: list[Trial],
    evolved: list[Evolved],
    domains: list[Domain],
    threads: int,
    published: PublishedNetwork | None,
) -> list[Selection]:
    def select(k: int) -> Selection:
        own = [trial for trial in trials if trial.fit == k]
        return run_selection(
            samples,
            study,
            fits[k],
            own,
            evolved[k] if evolved else None,
            domains[k],
            max(1, threads // len(fits)),
            published,
        )

    return in_parallel(select, range(len(fits)), threads)


def search(samples: Samples, study: Study, fit: Fit, threads: int) -> Selection:
    """All stages at once, for one set of training rows."""
    trials, evolved = run_sweep(samples, study, [fit], threads), run_genetic(samples, study, fit, threads)
    return run_selection(
        samples, study, fit, trials, evolved, fit_domain(samples.encoding, samples.given[fit.train]), threads
    )
