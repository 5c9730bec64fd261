"""What Farina makes of a table and some options, before anything is written or trained."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from farina.analysis.confirmation_table import read_confirmations
from farina.analysis.process import resolve_goals
from farina.errors import FarinaError, listing
from farina.experiment.role_findings import Roles
from farina.experiment.roles import choose_roles
from farina.experiment.splitting import split_rows
from farina.experiment.structure import Experiment, experiment_of
from farina.experiment.units import UnitKind
from farina.pipeline.goal_roles import check_found_inputs, with_goals_as_outputs
from farina.report.experiment_notes import experiment_notes
from farina.report.role_notes import role_notes
from farina.report.table_notes import row_notes
from farina.study import Reading, Study, Surface
from farina.study_file import explain
from farina.tables.reading import Sheet, read_sheet
from farina.tables.validation import validate


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A study that a command has checked against its table, and is about to write."""

    settings: dict[str, Any]
    study: Study
    experiment: Experiment
    left_out: dict[str, str]
    """Why columns are no inputs."""
    findings: list[str]
    """For the head of the study file."""
    notes: list[str]
    """For the console."""
    remarks: list[str]
    """Those of the notes that a form cannot show in its fields."""
    names_inputs: bool = True
    """Whether the user chose the inputs, so that others would be another question."""


@dataclass(frozen=True)
class Preview:
    settings: dict[str, Any]
    """The options, with the roles that were found. They make the study."""
    study: Study
    roles: Roles
    experiment: Experiment

    @property
    def notes(self) -> list[str]:
        problem = self.experiment.problem
        return [
            *problem.reading_notes,
            *row_notes(problem.counts),
            f"Inputs: {listing([column.name for column in problem.encoding.inputs])}.",
            *role_notes(self.roles),
            *experiment_notes(self.experiment),
        ]


def _roles(sheet: Sheet, options: dict[str, Any]) -> Roles:
    split = options.get("split", {})
    labelling = [split.get("folds"), split.get("order_by"), options.get("response_surface", {}).get("block")]
    return choose_roles(
        sheet,
        outputs=options["outputs"],
        inputs=options.get("inputs"),
        categories=options.get("categories", []),
        group=options.get("group"),
        reserved=[column for column in labelling if isinstance(column, str)],
    )


def _with_roles(options: dict[str, Any], roles: Roles) -> dict[str, Any]:
    settings = {"inputs": roles.inputs, "outputs": options["outputs"]} | options
    if roles.categories:
        settings["categories"] = [*options.get("categories", []), *roles.categories]
    if roles.group and "series" not in options and "group" not in options:
        settings["group"] = roles.group
    if not settings.get("group"):  # None among the options says that no column is one
        settings.pop("group", None)
    if roles.block:
        settings["response_surface"] = {"block": roles.block} | options.get("response_surface", {})
    return settings


def study_of(sheet: Sheet, settings: dict[str, Any]) -> Study:
    try:
        return Study(table=sheet.source, **settings)
    except ValidationError as error:
        raise explain(error, Study, "The options") from None


def _is_designed(experiment: Experiment) -> bool:
    """With several numeric factors, as the experiments are whose papers print a response surface."""
    factors = [column for column in experiment.problem.encoding.inputs if not column.levels]
    has_runs = experiment.units.kind is UnitKind.SETTINGS
    return experiment.confounding is not None and has_runs and len(factors) > 1


def preview_sheet(sheet: Sheet, options: dict[str, Any]) -> Preview:
    """Every finding and check that needs no training. `options` are settings of a study, with outputs or goals."""
    if "goals" in options:
        options = with_goals_as_outputs(sheet, options)
    roles = _roles(sheet, options)
    settings = _with_roles(options, roles)
    study = study_of(sheet, settings)
    experiment = experiment_of(validate(study, sheet)[""], study)
    split_rows(experiment, study.split, seed=study.seed)
    resolve_goals(experiment, study, read_confirmations(study, experiment.problem))
    if not study.has_surfaces and _is_designed(experiment):
        settings["response_surface"] = {}
        study = study.model_copy(update={"response_surface": Surface()})
    return Preview(settings, study, roles, experiment)


def check_goals_without_inputs(sheet: Sheet, options: dict[str, Any]) -> None:
    """Refuses, unless the table makes plain which columns can be set."""
    options = with_goals_as_outputs(sheet, options)
    settings = _with_roles(options, _roles(sheet, options))
    check_found_inputs(sheet, options, settings["inputs"], settings.get("categories", []))


def findings_in(sheet: Sheet, options: dict[str, Any]) -> list[str]:
    """What `farina check` says beyond the reader's own notes. A table can be read well and still make no study."""
    for name in options["outputs"]:
        sheet.find(name)
    try:
        return [note for note in preview_sheet(sheet, options).notes if note not in sheet.notes]
    except FarinaError as refusal:
        return [f"'farina run' would stop here. {refusal}"]


def read_with(table: Path, options: dict[str, Any]) -> Sheet:
    return read_sheet(table, Reading(**{key: value for key, value in options.items() if key in Reading.model_fields}))


def preview(table: Path, options: dict[str, Any]) -> Preview:
    """`preview_sheet`, of a file."""
    return preview_sheet(read_with(table, options), options)
