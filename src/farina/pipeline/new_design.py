"""What `farina design` does: plan the runs, and write their sheet, their study and their page."""

import math
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from farina.errors import FarinaError, listing
from farina.exports.run_sheet import RunSheet
from farina.parallel import one_blas_thread
from farina.pipeline.design_request import DesignRequest
from farina.pipeline.keeping import keep, tell
from farina.pipeline.new_study import file_of_study
from farina.pipeline.originals import start_afresh
from farina.pipeline.project import Project, safe_name
from farina.pipeline.study_text import study_text
from farina.planning.batches import Runs
from farina.planning.designs import Plan, plan_design
from farina.planning.next_runs import FAILED, runs_in
from farina.planning.space import Space
from farina.planning.sufficiency import Sufficiency, sufficiency
from farina.records import Floats
from farina.report.design_page import design_page
from farina.report.power_notes import power_verdict
from farina.study import Reading
from farina.study_file import parse_study
from farina.tables.grid import Row
from farina.tables.matching import given_values
from farina.tables.names import find_typed_name
from farina.tables.problem import MIN_ROWS
from farina.tables.reading import read_sheet
from farina.tables.samples import Column


@dataclass(frozen=True, kw_only=True)
class NewDesign:
    plan: Plan
    study: Path
    sheet: Path
    page: Path
    notes: list[str]
    """Why this design, where the files are, and what to do next."""


def _earlier_runs(request: DesignRequest) -> Runs:
    """Those of the table to augment. It need not have a column for every result."""
    space = request.space
    outputs = request.results
    if request.augment is None:
        return Runs(np.empty((0, len(space.columns))), np.empty((0, len(outputs))), np.empty(0, bool))
    sheet = read_sheet(request.augment, request.reading)
    places = [k for k, name in enumerate(outputs) if find_typed_name(name, list(sheet.columns))]
    runs = runs_in(sheet, space, [Column(name=outputs[k]) for k in places])
    if left_out := len(sheet.file_rows) - len(runs.settings):
        tell(f"{request.augment}: {left_out} row(s) lack a setting, and are left out.")
    if lacking := [name for k, name in enumerate(outputs) if k not in places]:
        tell(f"{request.augment} has no column {listing(lacking)}, so those cells are empty in its runs.")
    results = np.full((len(runs.settings), len(outputs)), np.nan)
    results[:, places] = runs.results
    return Runs(runs.settings, results, runs.failed)


def _free_heading(wanted: list[str], request: DesignRequest) -> str:
    """For a column of Farina's own, beside those that the user has named."""
    taken = [*request.declared, *request.results]
    numbered = (f"{wanted[-1]} {number}" for number in count(2))
    return next(name for names in (wanted, numbered) for name in names if not find_typed_name(name, taken))


def _block_heading(request: DesignRequest) -> str:
    return _free_heading(["block", "block number"], request)


def _run_sheet(request: DesignRequest, plan: Plan, earlier: Runs) -> RunSheet:
    """Earlier runs come first, and form a block of their own if there are blocks."""
    settings = np.vstack([earlier.settings, plan.settings])
    columns: dict[str, Row] = {}
    columns[_free_heading(["run", "run order", "run number"], request)] = [k + 1.0 for k in range(len(settings))]
    if request.blocks > 1:
        first = np.ones(len(earlier.settings))
        columns[_block_heading(request)] = [*np.append(first, plan.blocks + bool(len(first))).tolist()]
    for name, values in request.space.frame(settings).items():
        columns[str(name)] = [value if isinstance(value, str) else float(value) for value in values]
    first_result = len(columns)
    for name, values in zip(request.results, earlier.results.T, strict=True):
        gaps = [FAILED if failed else "" for failed in earlier.failed]
        measured: Row = [gap if math.isnan(value) else value for value, gap in zip(values.tolist(), gaps, strict=True)]
        columns[name] = measured + [""] * len(plan.settings)
    header: Row = list(columns)
    body = [list(cells) for cells in zip(*columns.values(), strict=True)]
    return RunSheet(rows=[header, *body], result_columns=list(range(first_result, len(columns))))


def _check_reads_back(workbook: bytes, space: Space, settings: Floats) -> None:
    """Before any run is made. A name or a level may look like something else, such as a number or a missing value."""
    with TemporaryDirectory() as folder:
        file = Path(folder) / "runs.xlsx"
        file.write_bytes(workbook)
        try:
            read = given_values(read_sheet(file, Reading()), space.columns)
        except FarinaError:
            read = np.empty(0)
    if read.shape != settings.shape or not np.allclose(read, settings):
        raise FarinaError(
            "The run sheet would not be read back as it was planned. Look for levels that differ only in their"
            " spelling, and give each factor and result a name in words."
        )


def _study_settings(request: DesignRequest, plan: Plan, table: str) -> dict[str, Any]:
    levels = {column.name: column.levels for column in request.space.columns if column.levels}
    factors = {
        name: {"levels": levels[name]} if name in levels else dict(zip(("min", "max", "step"), values, strict=False))
        for name, values in request.declared.items()
    }
    settings = {
        "table": table,
        "description": f"{plan.title}: {len(plan.settings)} runs, in random order (seed {request.seed}).",
        "inputs": list(factors),
        "outputs": request.results,
        "missing_values": [FAILED],
        "columns": {name: {"levels": own} for name, own in levels.items()},
        "goals": request.goals,
        "optimize": {"factors": factors} | ({"constraints": request.limits} if request.limits else {}),
        "mixture": request.blend,
    }
    surface = {"block": _block_heading(request)} if request.blocks > 1 else {}
    return {key: value for key, value in settings.items() if value} | {"response_surface": surface}


def _store(project: Project, files: dict[Path, bytes], force: bool) -> None:
    """Even an untouched sheet may have been printed and begun, so nothing that differs is replaced unasked."""
    differing = [file for file, content in files.items() if file.exists() and file.read_bytes() != content]
    if differing and not force:
        raise FarinaError(
            f"{differing[0]} already exists. Choose another name for the design, or pass --force to replace it;"
            " kept/ then keeps the earlier files."
        )
    for file in differing:
        tell(f"The earlier {file} is kept as {keep(project, file)}.")
    for file, content in files.items():
        if file in differing or not file.exists():
            project.write(file, content)


def _plan(request: DesignRequest, earlier: Runs) -> Plan:
    if not (0 < request.effect < math.inf and 0 < request.noise < math.inf):
        raise FarinaError("The effect and the noise must be numbers above 0.")
    existing = earlier.settings[~earlier.failed] if request.augment else None
    with one_blas_thread():
        return plan_design(
            request.space,
            runs=request.runs,
            kind=request.kind,
            blocks=request.blocks,
            existing=existing,
            seed=request.seed,
        )


def _plan_notes(plan: Plan, found: Sufficiency) -> list[str]:
    return [f"{plan.title}, {len(plan.settings)} runs. {plan.reason}", *plan.notes, power_verdict(plan, found)]


def preview_design(request: DesignRequest) -> list[str]:
    """Which design it would be, why, and whether its runs are enough. Nothing is written."""
    plan = _plan(request, _earlier_runs(request))
    parse_study(study_text(request.name, _study_settings(request, plan, "runs.xlsx"), {}, []), "The options")
    return _plan_notes(plan, sufficiency(plan, effect=request.effect, noise=request.noise))


def start_design(project: Project, request: DesignRequest, *, force: bool = False) -> NewDesign:
    """Nothing is written unless the whole request can be met."""
    space = request.space
    earlier = _earlier_runs(request)
    study = file_of_study(project, safe_name(request.name))
    name = study.stem
    table = f"data/raw/{name}.xlsx"
    sheet = project.root / f"{name}.xlsx"
    page = project.design_page(name)
    if request.augment and sheet.exists() and request.augment.samefile(sheet):
        raise FarinaError(f"The new run sheet would take the place of {sheet}. Choose another name for the design.")
    plan = _plan(request, earlier)
    found = sufficiency(plan, effect=request.effect, noise=request.noise)
    with one_blas_thread():
        html = design_page(plan, found, name=name)
    workbook = _run_sheet(request, plan, earlier).workbook()
    _check_reads_back(workbook, space, np.vstack([earlier.settings, plan.settings]))
    text = study_text(name, _study_settings(request, plan, table), {}, [])
    parse_study(text, "The options")
    with project.locked(name):
        _store(project, {sheet: workbook, project.root / table: workbook, study: text, page: html.encode()}, force)
        start_afresh(project, sheet, project.root / table)

    notes = _plan_notes(plan, found)
    if len(earlier.settings) + len(plan.settings) < MIN_ROWS:
        notes.append(f"'farina run' needs {MIN_ROWS} results. Plan more with --runs, or add them with 'farina next'.")
    notes += [
        f"Run sheet: {sheet}",
        f"What the design can tell: {page}",
        f"Study: {study}",
        f"Fill in the sheet's results, with '{FAILED}' where a run gave none. Then: farina run \"{study}\"",
    ]
    return NewDesign(plan=plan, study=study, sheet=sheet, page=page, notes=notes)
