"""The next runs of an experiment, from its table so far."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from farina.analysis.goals import Goals
from farina.analysis.run_settings import RunSettings
from farina.errors import FarinaError
from farina.parallel import one_blas_thread
from farina.planning.batches import Batch, Runs, propose_batch
from farina.planning.space import Space
from farina.study import Goal
from farina.study_file import explain
from farina.tables.matching import given_values
from farina.tables.reading import Sheet, sheet_of
from farina.tables.samples import Column, Encoding

if TYPE_CHECKING:
    import pandas as pd

FAILED = "failed"


def runs_in(sheet: Sheet, space: Space, outputs: list[Column]) -> Runs:
    """A row has failed if a result reads 'failed'. Rows that lack a setting say nothing, and are left out."""
    failed = np.zeros(len(sheet.file_rows), bool)
    columns = dict(sheet.columns)
    for output in outputs:
        cells = sheet.find(output.name)
        says_failed = np.array([str(cell).strip().lower() == FAILED for cell in cells.raw], bool)
        if says_failed.any():
            columns[cells.name] = replace(cells, raw=cells.raw.mask(says_failed))
        failed |= says_failed
    settings = given_values(sheet, space.columns)
    results = given_values(replace(sheet, columns=columns), outputs)
    complete = ~np.isnan(settings).any(axis=1)
    return Runs(settings[complete], results[complete], failed[complete])


def goals_of(wanted: Mapping[str, Goal], outputs: list[Column], runs: Runs, encoding: Encoding) -> Goals:
    for output, values in zip(outputs, runs.results.T, strict=True):
        if len(np.unique(values[~np.isnan(values)])) < 2:
            raise FarinaError(f"'{output.name}' needs at least two different results before more runs are proposed.")
    return Goals.of(wanted, outputs, runs.results, RunSettings(encoding, runs.settings))


def batch_frame(batch: Batch, space: Space, goals: Goals) -> "pd.DataFrame":
    import pandas as pd

    added: dict[str, Any] = {}
    for k, wanted in enumerate(goals.on_outputs):
        estimates = {"predicted": batch.predicted, "lower": batch.lower, "upper": batch.upper}
        added |= {f"{wanted.column.name}_{kind}": wanted.column.bounded(own[:, k]) for kind, own in estimates.items()}
    added["reason"] = [reason.value for reason in batch.reasons]
    frame = pd.concat([space.frame(batch.settings), pd.DataFrame(added)], axis=1)
    frame.attrs["is_worth_running"] = batch.is_worth_running
    return frame


def next_runs(
    table: "pd.DataFrame",
    factors: Mapping[str, Any],
    goals: Mapping[str, Any],
    *,
    runs: int = 4,
    constraints: Sequence[Any] = (),
    mixture: Mapping[str, Any] | None = None,
    random_state: int | None = 0,
) -> "pd.DataFrame":
    """Propose the next runs of an experiment.

    Parameters
    ----------
    table
        The runs so far, with a column for each factor and for each output that has a goal. A row without results is
        pending. One whose result reads "failed" is not proposed again, nor are settings close to it.
    factors
        By name: `(min, max)`, `(min, max, step)`, or a list of levels. Runs may lie anywhere within these.
    goals
        By output: "maximize", "minimize", or as in a study, such as `{"target": 55}` or `{"max": 90}`. Beside those,
        a numeric factor may have one: `{"time": "minimize", "moisture": {"max": 12}}`.
    runs
        How many to propose.
    constraints, mixture
        As in a study, such as `[{"sum": {"sugar": 1, "fat": 1}, "max": 40}]` and `{"components": ["a", "b"]}`.
    random_state
        Of every random choice.

    Returns
    -------
    pandas.DataFrame
        A column for each factor; `<output>_predicted`, with `_lower` and `_upper` for 90% of measurements; and the
        `reason`. `attrs["is_worth_running"]` is False if the runs are unlikely to gain more than the noise.

    Examples
    --------
    >>> factors = {"heat": (40, 80), "solvent": ["water", "ethanol"]}
    >>> farina.next_runs(table, factors, {"yield": "maximize"}, runs=4)
    """
    space = Space.declared(factors, constraints, mixture)
    try:
        wanted = TypeAdapter(dict[str, Goal]).validate_python(dict(goals))
    except ValidationError as error:
        raise explain(error, Goal, "The goals") from None
    if not wanted:
        raise FarinaError("Give at least one goal, such as {'yield': 'maximize'}.")
    sheet = sheet_of(table)
    in_table = {sheet.find(column.name).name for column in space.columns}
    outputs = [Column(name=name) for name in wanted if sheet.find(name).name not in in_table]
    if not outputs:
        raise FarinaError("Only factors have goals, so any result would do. Add a goal or a limit for an output.")
    done = runs_in(sheet, space, outputs)
    resolved = goals_of(wanted, outputs, done, Encoding(given=space.columns, inputs=space.columns))
    with one_blas_thread():
        return batch_frame(propose_batch(space, done, resolved, size=runs, seed=random_state or 0), space, resolved)
