"""What `farina curves` makes of a table and its options, before anything is written."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from farina.analysis.curves.analyzing import prepare_curves
from farina.errors import FarinaError, listing
from farina.experiment.curve_columns import find_curve_columns
from farina.experiment.splitting import split_rows
from farina.experiment.structure import experiment_of
from farina.pipeline.curve_request import CurveRequest
from farina.pipeline.preview import Proposal, read_with, study_of
from farina.pipeline.table_view import TableView
from farina.report.experiment_notes import odd_cell_notes
from farina.report.table_notes import row_notes
from farina.study import Reading
from farina.tables.names import find_typed_name
from farina.tables.reading import Sheet, read_as_saved
from farina.tables.validation import validate
from farina.tables.wide import wide_layout

_MOISTURE_RATIO = re.compile(r"mr|moisture[ _]ratio", re.IGNORECASE)


def _found_time(table: Path, request: CurveRequest) -> str:
    """The one column that is named as a time, and that has no other role."""
    try:
        view = TableView.of(table, request.reading)
    except FarinaError as error:
        raise FarinaError(f"{error} If it has a column for each curve, name its times with --time.") from error
    followed = [find_typed_name(name, view.names) for name in request.outputs]
    times = [name for name in view.times if name not in followed]
    conditions = [find_typed_name(name, view.names) for name in [*request.inputs, request.replicate] if name]
    times = [name for name in times if name not in conditions] or times
    if not times:
        raise FarinaError(f"{table}: no column is named as a time. Give --time one of {listing(view.numeric)}.")
    if len(times) > 1:
        raise FarinaError(f"{table}: {listing(times)} could each be the time. Name it with --time.")
    return times[0]


def _reading(table: Path, request: CurveRequest) -> dict[str, Any]:
    """With the layout, if the table has a column for each curve."""
    if len(request.outputs) > 1:
        return request.reading
    saved = read_as_saved(table, Reading(**request.reading), time=request.time)
    headings = request.temperature or next(iter([*request.inputs, *request.at_values]), None)
    wide = wide_layout(saved, output=request.outputs[0], time=request.time, headings=headings)
    return request.reading | ({"wide": wide.model_dump(exclude_defaults=True)} if wide else {})


def _limits(sheet: Sheet, request: CurveRequest) -> dict[str, Any]:
    """'MR' need not be a column."""
    settings: dict[str, Any] = {}
    for name, value in request.limit_values.items():
        if _MOISTURE_RATIO.fullmatch(name) and not find_typed_name(name, list(sheet.columns)):
            settings["ratio_limit"] = value
        else:
            settings.setdefault("limits", {})[sheet.find(name).name] = value
    return settings


def _spelled(sheet: Sheet, *names: str | None) -> list[str]:
    return list(dict.fromkeys(sheet.find(name).name for name in names if name))


def _columns(sheet: Sheet, request: CurveRequest, outputs: list[str]) -> tuple[list[str], str | None, list[str]]:
    """The conditions, the column of replicates, and a note on those that were found."""
    named = _spelled(sheet, request.temperature, *request.inputs, *request.at_values)
    named = [name for name in named if name != sheet.find(request.time).name]
    if stacking := sheet.stacking:
        return _spelled(sheet, *named, *stacking.conditions), request.replicate or stacking.replicates, []
    groups = _spelled(sheet, request.replicate)
    equilibrium = request.equilibrium and find_typed_name(request.equilibrium, list(sheet.columns))
    others = _spelled(sheet, *outputs, equilibrium)
    found = find_curve_columns(sheet, time=request.time, named=[*named, *groups], others=others)
    notes = []
    if found.conditions:
        notes.append(f"The curves {'also ' * bool(named)}differ in {listing(found.conditions)}.")
    if found.group and not groups:
        notes.append(f"'{found.group}' tells replicate curves apart.")
    return [*named, *found.conditions], next(iter(groups), found.group), notes


def propose_curves(table: Path, request: CurveRequest) -> Proposal:
    time_notes = []
    if not request.time:
        request = replace(request, time=_found_time(table, request))
        time_notes.append(f"'{request.time}' is taken as the time (to choose another: --time).")
    reading = _reading(table, request)
    sheet = read_with(table, reading)
    limits = _limits(sheet, request)
    outputs = _spelled(sheet, *request.outputs, *limits.get("limits", {}))
    (time,) = _spelled(sheet, request.time)
    conditions, replicate, notes = _columns(sheet, request, outputs)
    notes = [*time_notes, *notes]
    section: dict[str, Any] = {"time": time, "conditions": conditions}
    if request.temperature:
        section["temperature"] = sheet.find(request.temperature).name
    if replicate:
        section["replicate"] = replicate
    settings = {"inputs": [*conditions, time], "outputs": outputs, **reading, **request.rows}
    if not request.networks:
        settings["fit_model"] = False
    settings["curves"] = section | limits | request.section()

    study = study_of(sheet, settings)
    assert study.curves
    experiment = experiment_of(validate(study, sheet)[""], study)
    try:
        prepare_curves(experiment.sound_problem, study.curves, study.group)
        if study.fit_model:
            split_rows(experiment, study.split, seed=study.seed)
    except FarinaError as error:
        raise FarinaError(" ".join([f"{sheet.source}: {error}", *notes])) from None
    problem = experiment.problem
    return Proposal(
        settings=settings,
        study=study,
        experiment=experiment,
        left_out={},
        findings=odd_cell_notes(experiment),
        notes=[*problem.reading_notes, *row_notes(problem.counts), *notes],
        remarks=[*(problem.reading_notes if study.wide else []), *row_notes(problem.counts)],
    )
