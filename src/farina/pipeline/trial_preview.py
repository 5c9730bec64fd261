"""What `farina compare` makes of a table and its options, before anything is written."""

from pathlib import Path
from typing import Any

from farina.analysis.statistics import compare_all
from farina.errors import FarinaError, listing
from farina.experiment.crossed_factors import crossed_columns
from farina.experiment.role_findings import Reason, Roles
from farina.experiment.roles import choose_roles
from farina.experiment.structure import experiment_of
from farina.pipeline.preview import Proposal, read_with, study_of
from farina.report.experiment_notes import odd_cell_notes
from farina.tables.reading import Sheet
from farina.tables.validation import validate


def _found_roles(sheet: Sheet, options: dict[str, Any], comparison: dict[str, Any], inputs: list[str] | None) -> Roles:
    return choose_roles(
        sheet,
        outputs=options["outputs"],
        inputs=inputs,
        categories=options.get("categories", []),
        group=options.get("group"),
        reserved=[comparison["block"]] if "block" in comparison else [],
    )


def _spelled(sheet: Sheet, names: list[str]) -> list[str]:
    return list(dict.fromkeys(sheet.find(name).name for name in names))


def _unnamed_factors(sheet: Sheet, options: dict[str, Any], comparison: dict[str, Any]) -> list[str]:
    named = options["inputs"]
    try:
        columns = _found_roles(sheet, options, comparison, None).inputs
    except FarinaError:  # no column is left over
        return []
    return crossed_columns(
        sheet,
        named,
        [name for name in columns if name not in named],
        block=comparison.get("block"),
        categories=_spelled(sheet, options.get("categories", [])),
    )


def _with_words(sheet: Sheet, factors: list[str]) -> list[str]:
    """Factors such as 'control', 5, 10. A word that stands in one row alone is likelier a typing error."""
    columns = map(sheet.find, factors)
    return [cells.name for cells in columns if cells.kind != "category" and len(cells.values.faults) > 1]


def _names_treatments(sheet: Sheet, roles: Roles, group: str, factors: list[str]) -> bool:
    """Whether a column such as 'sample' holds only another name for each treatment."""
    if roles.left_out[group].reason is not Reason.SAMPLE:
        return False
    columns = [sheet.find(name).labels().texts for name in (group, *factors)]
    return len(set(zip(*columns, strict=True))) == len(set(zip(*columns[1:], strict=True))) == len(set(columns[0]))


def _with_findings(sheet: Sheet, options: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The options with the block, the group and the factors that they do not name; and a note on each."""
    options = dict(options)
    (comparison,) = options["comparisons"]
    named = options["inputs"]
    notes = []
    roles = _found_roles(sheet, options, comparison, named)
    if roles.block and "block" not in comparison:
        comparison = {"block": roles.block} | comparison
        notes.append(f"'{roles.block}' is taken as the block.")
    if others := _unnamed_factors(sheet, options, comparison):
        comparison = {"by": named} | comparison
        options["inputs"] = [name for name in sheet.columns if name in others] + named
        notes.append(f"The table has further factors: {listing(others)}. For their means, name them with -x too.")
    if roles.group and not _names_treatments(sheet, roles, roles.group, options["inputs"]):
        options["group"] = roles.group
        notes.append(f"'{roles.group}' is taken as the group.")
    if notes:
        notes.append("To use only the columns that you name, add --as-named.")
    return options | {"comparisons": [comparison]}, notes


def propose_trial(table: Path, options: dict[str, Any], *, as_named: bool = False) -> Proposal:
    """`options` are settings of a study, with its inputs, its outputs and one comparison."""
    sheet = read_with(table, options)
    settings: dict[str, Any] = {name: _spelled(sheet, options[name]) for name in ("inputs", "outputs")}
    settings |= {name: value for name, value in options.items() if name not in settings}
    notes: list[str] = []
    if not as_named:
        settings, notes = _with_findings(sheet, settings)
    (comparison,) = settings["comparisons"]
    if worded := _with_words(sheet, [*settings["inputs"], *filter(None, [comparison.get("block")])]):
        settings["categories"] = _spelled(sheet, [*settings.get("categories", []), *worded])

    study = study_of(sheet, settings)
    experiment = experiment_of(validate(study, sheet)[""], study)
    try:
        compare_all(experiment.sound_problem, study.comparisons, group=study.group)
    except FarinaError as error:
        raise FarinaError(" ".join([f"{sheet.source}: {error}", *notes])) from None
    others = [name for name in study.inputs if name not in _spelled(sheet, options["inputs"])]
    return Proposal(
        settings=settings,
        study=study,
        experiment=experiment,
        left_out={},
        findings=odd_cell_notes(experiment),
        notes=[*experiment.problem.reading_notes, *notes],
        remarks=[f"Also accounted for: {listing(others)}."] if others else [],
    )
