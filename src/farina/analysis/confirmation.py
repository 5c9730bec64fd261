"""Runs that were measured after the model was made, beside its predictions."""

from collections.abc import Mapping, Sequence

import numpy as np

from farina.analysis.factors import parse_setting
from farina.analysis.rivals import Predictor, Respond
from farina.errors import FarinaError
from farina.models.domain import Standing
from farina.models.model import Model
from farina.records import Floats, Record, Vector
from farina.study import Confirmation
from farina.tables.names import resolve
from farina.tables.samples import Column, Samples, spans
from farina.tables.writing import ResultTable, tabulate

SAME_SETTING = 0.05  # of a factor's measured range, which leaves room for rounding it to what can be dialled in


class ConfirmationRun(Record):
    setting: Vector
    measured: dict[int, list[float]]
    """The replicates, by the output's place."""

    @staticmethod
    def of(run: Confirmation, inputs: list[Column], outputs: list[Column]) -> "ConfirmationRun":
        texts = {resolve(name, [column.name for column in inputs], "input"): text for name, text in run.setting.items()}
        if absent := [column.name for column in inputs if column.name not in texts]:
            raise FarinaError(f"a confirmation run's setting lacks '{absent[0]}'.")
        numeric = {output.name: k for k, output in enumerate(outputs) if not output.levels}
        return ConfirmationRun(
            setting=np.array([parse_setting(column, texts[column.name]) for column in inputs]),
            measured={
                numeric[resolve(name, list(numeric), "numeric output")]: replicates
                for name, replicates in run.measured.items()
            },
        )


class Opinion(Record):
    """What another model than the selected one predicts."""

    predicted: float
    error_percent: float | None


class Confirmed(Record):
    """One output of one run. The interval is for the mean of that many replicates."""

    run: int
    output: str
    predicted: float
    measured: float
    replicates: int
    error_percent: float | None
    lower: float
    upper: float
    inside: bool
    extrapolated: bool
    setting: Vector
    rivals: dict[Predictor, Opinion]


def confirmation_table(confirmed: Sequence[Confirmed]) -> ResultTable:
    rows = []
    for found in confirmed:
        row = found.model_dump(exclude={"setting", "rivals"})
        for rival, opinion in found.rivals.items():
            row |= {f"{rival}_{name}": value for name, value in opinion}
        rows.append(row)
    return tabulate(rows)


def any_near(settings: Floats, wanted: Floats, samples: Samples) -> bool:
    """Whether one of `settings` is the `wanted` one, but for rounding."""
    ranges = np.nanmax(samples.given, axis=0) - np.nanmin(samples.given, axis=0)
    is_number = np.array([column.levels is None for column in samples.encoding.given])
    return bool((np.abs(settings - wanted) <= SAME_SETTING * ranges * is_number).all(axis=1).any())


def _opinion(predicted: float, measured: float) -> Opinion:
    error = 100 * abs(predicted - measured) / abs(measured) if measured else None
    return Opinion(predicted=predicted, error_percent=error)


def confirm(model: Model, runs: Sequence[ConfirmationRun], rivals: Mapping[Predictor, Respond]) -> list[Confirmed]:
    """Set what was measured in `runs` beside what `model` and its `rivals` predict there."""
    if not runs:
        return []
    settings = np.array([run.setting for run in runs])
    all_responses = model.respond(settings)
    standings = model.standing(settings)
    all_by_rivals = {rival: respond(settings) for rival, respond in rivals.items()}
    found = []
    for row, run in enumerate(runs):
        responses = all_responses[[row]]
        standing = Standing(standings.excess[[row]], standings.widening[[row]])
        by_rivals = {rival: values[row] for rival, values in all_by_rivals.items()}
        for k, replicates in run.measured.items():
            place = spans(model.outputs)[k].start
            lower, upper = (float(end[0, place]) for end in model.interval(responses, standing, len(replicates)))
            mean = float(np.mean(replicates))
            own = _opinion(float(responses[0, place]), mean)
            found.append(
                Confirmed(
                    run=row + 1,
                    output=model.outputs[k].name,
                    predicted=own.predicted,
                    measured=mean,
                    replicates=len(replicates),
                    error_percent=own.error_percent,
                    lower=lower,
                    upper=upper,
                    inside=lower <= mean <= upper,
                    extrapolated=bool(standing.excess[0] > 0),
                    setting=run.setting,
                    rivals={
                        rival: _opinion(values[k], mean)
                        for rival, values in by_rivals.items()
                        if np.isfinite(values[k])
                    },
                )
            )
    return found
