"""The methods paragraph's sentences on the comparison of models, their optima and the confirmation runs."""

from collections.abc import Iterator

from farina.analysis.confirmation import Confirmed
from farina.analysis.optimum import Optimum
from farina.analysis.process import ProcessAnalysis
from farina.analysis.rivals import Predictor
from farina.analysis.run_by_run import RunByRun
from farina.report.advice import predictor_names
from farina.report.numbers import joined
from farina.report.results import PartResults


def _named(results: PartResults, models: list[Predictor]) -> str:
    names = predictor_names(results)
    return joined([f"the {names[model]}" for model in Predictor if model in models])


def _comparison(results: PartResults, runs: RunByRun) -> Iterator[str]:
    models = _named(results, list(runs.outputs[0].models))
    yield (
        f"Run by run, {models} were compared by R², RMSE and the mean absolute deviation in percent, both as fitted"
        " and on held-out rows."
    )
    surface = results.study.response_surface
    refitted = "reduced and fitted" if surface and surface.reduce_at is not None else "fitted"
    yield f"For the held-out rows, the response surface was {refitted} again on the training rows of each split."


def _optimization(results: PartResults, optimum: Optimum) -> Iterator[str]:
    settings = results.study.optimize
    method = f"NSGA-II ({settings.population} individuals, {settings.generations:,} generations)"
    if settings.stay_near_data:
        method += ", restricted to the region of the measured data"
    if optimum.obstacles:
        yield f"Settings were searched by {method}, and none met the limits."
        return
    yield f"Settings were optimized by {method}, and one was chosen by Derringer's desirability."
    if optimum.goals.aims_at_one_input:
        yield "That setting was refined by differential evolution."
    if optimum.rivals:
        yield f"The same search was run on {_named(results, optimum.rivals)}."
    if optimum.close_limits:
        level = f"{results.study.interval:.0%}"
        yield f"For a margin, the search was repeated with the limits applied to the {level} prediction intervals."


def _confirmation(results: PartResults, confirmed: list[Confirmed]) -> str:
    runs = len({found.run for found in confirmed})
    least, most = (bound(found.replicates for found in confirmed) for bound in (min, max))
    subject = "One confirmation run" if runs == 1 else f"{runs:,} confirmation runs"
    if most > 1:
        subject += f" of {most} replicates" if least == most else f" of {least} to {most} replicates"
    models = _named(results, [*(rival for found in confirmed for rival in found.rivals), Predictor.SELECTED])
    return (
        f"{subject}, to which no model was fitted, {'was' if runs == 1 else 'were'} compared with the predictions of"
        f" {models}, and with the {results.study.interval:.0%} prediction interval of"
        f" {_named(results, [Predictor.SELECTED])}."
    )


def process_methods(results: PartResults) -> list[str]:
    """Empty for a study without goals, response surfaces and confirmation runs."""
    sentences: list[str] = []
    runs = results.find(RunByRun)
    if runs and runs.outputs:
        sentences += _comparison(results, runs)
    process = results.find(ProcessAnalysis)
    if process and process.optimum:
        sentences += _optimization(results, process.optimum)
    if process and process.confirmed:
        sentences.append(_confirmation(results, process.confirmed))
    return sentences
