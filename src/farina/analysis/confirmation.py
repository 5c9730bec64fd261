"""Runs that were measured after the model was made, beside its predictions."""

from collections.abc import Sequence

import numpy as np

from farina.analysis.factors import parse_setting
from farina.errors import FarinaError
from farina.models.model import Model
from farina.records import Record, Vector
from farina.study import Confirmation
from farina.tables.names import resolve
from farina.tables.samples import Column, spans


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


def confirm(model: Model, runs: Sequence[ConfirmationRun]) -> list[Confirmed]:
    """Set what was measured in `runs` beside what `model` predicts there."""
    found = []
    for number, run in enumerate(runs, 1):
        responses = model.respond(run.setting[None])
        standing = model.standing(run.setting[None])
        for k, replicates in run.measured.items():
            place = spans(model.outputs)[k].start
            predicted = float(responses[0, place])
            lower, upper = (float(end[0, place]) for end in model.interval(responses, standing, len(replicates)))
            mean = float(np.mean(replicates))
            found.append(
                Confirmed(
                    run=number,
                    output=model.outputs[k].name,
                    predicted=predicted,
                    measured=mean,
                    replicates=len(replicates),
                    error_percent=100 * abs(predicted - mean) / abs(mean) if mean else None,
                    lower=lower,
                    upper=upper,
                    inside=lower <= mean <= upper,
                )
            )
    return found
