"""The search, stage by stage. The workflow and the estimators both call these."""

from pathlib import Path

from farina.models.domain import Domain, fit_domain
from farina.models.published import PublishedNetwork
from farina.parallel import in_parallel
from farina.search import automatic
from farina.search.bench import bench_of
from farina.search.outcomes import Evolved, Progress, Selection, Trial, unwatched
from farina.search.roster import reduced_width
from farina.search.selection import select
from farina.search.sweep import sweep_recipes, try_recipes
from farina.study import Genetic, Study, Training
from farina.tables.samples import Samples
from farina.tables.splitting import Fit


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
    def select_one(k: int) -> Selection:
        own, share = [trial for trial in trials if trial.fit == k], max(1, threads // len(fits))
        return select(samples, study, fits[k], own, evolved[k] if evolved else None, domains[k], share, published)

    return in_parallel(select_one, range(len(fits)), threads)


def search(samples: Samples, study: Study, fit: Fit, threads: int) -> Selection:
    """All stages at once, for one set of training rows."""
    trials, evolved = run_sweep(samples, study, [fit], threads), run_genetic(samples, study, fit, threads)
    return select(samples, study, fit, trials, evolved, fit_domain(samples.encoding, samples.given[fit.train]), threads)
