"""What each column of a table is for, where the user does not say."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from farina.errors import FarinaError
from farina.experiment import bookkeeping, lots
from farina.experiment.label_codes import is_label_code
from farina.experiment.restating import restatements
from farina.experiment.role_columns import MOST_COMPARED, Candidate, sample_rows
from farina.experiment.role_findings import LeftOut, Reason, Roles
from farina.experiment.twins import actual_twin
from farina.tables import role_names
from farina.tables.reading import Sheet

__all__ = ["LeftOut", "Reason", "Roles", "choose_roles"]

_MAY_NAME_GROUPS = (None, Reason.IDENTIFIER, Reason.RARE_LABELS)


@dataclass
class _Choice:
    """The columns that are still inputs, and why the others are not."""

    inputs: list[Candidate]
    outputs: list[Candidate]
    left_out: dict[str, LeftOut] = field(default_factory=dict)

    def others(self, column: Candidate) -> list[Candidate]:
        """The other inputs, without those that are named as lots or samples."""
        return [other for other in self.inputs if other is not column and not other.has_grouping_name]

    def leave_out(self, findings: dict[str, LeftOut]) -> bool:
        """Whether that was possible: something must be left to predict from."""
        remaining = [column for column in self.inputs if column.name not in findings]
        if not any(column.varies and not column.has_grouping_name for column in remaining):
            return False
        self.inputs = remaining
        self.left_out = findings | self.left_out
        return True

    def leave_out_each(self, reason: Reason, applies: Callable[[Candidate], bool]) -> None:
        for column in _few_whole(self.inputs):
            if applies(column):
                self.leave_out({column.name: LeftOut(reason)})


def choose_roles(
    sheet: Sheet,
    *,
    outputs: Sequence[str],
    inputs: Sequence[str] | None = None,
    categories: Sequence[str] = (),
    group: str | None = None,
    reserved: Sequence[str] = (),
) -> Roles:
    """Find a table's inputs, the labels among them, and its group and block.

    Parameters
    ----------
    sheet
        The table as read.
    outputs
        The columns to predict.
    inputs
        The inputs, if the user named them. None of these is left out.
    categories
        Columns that the user declared to be labels.
    group
        The group, if the user named one. No other is then chosen.
    reserved
        Further columns that have a role already, such as one of folds.

    Examples
    --------
    >>> roles = choose_roles(read_sheet(Path("trials.csv"), Reading()), outputs=["yield"])  # doctest: +SKIP
    >>> roles.inputs, roles.group  # doctest: +SKIP
    (['soil', 'nitrogen'], 'trial')
    """
    columns = _candidates(sheet, categories)

    def find(names: Sequence[str]) -> list[Candidate]:
        return list(dict.fromkeys(columns[sheet.find(name).name] for name in names))

    taken = set(find([*outputs, *(inputs or []), *reserved]))
    if group:
        taken.update(find([group]))
    free = [column for column in columns.values() if column not in taken]
    choice = _Choice(find(inputs), find(outputs)) if inputs else _choose_inputs(free, find(outputs))
    if not choice.inputs:
        raise FarinaError(f"{sheet.source}: no column is left to serve as an input. Name the inputs with -x.")

    groupings = _leave_out_groupings(choice, free)
    if not inputs:
        _leave_out_twins(choice)
    return Roles(
        inputs=[column.name for column in choice.inputs],
        left_out={name: choice.left_out[name] for name in columns if name in choice.left_out},
        group=None if group else _group(groupings),
        block=_block(groupings),
        categories=_label_codes(choice),
    )


def _candidates(sheet: Sheet, categories: Sequence[str]) -> dict[str, Candidate]:
    declared = {sheet.find(name).name for name in categories}
    rows = sample_rows(len(sheet.file_rows))
    candidates = {}
    for name, cells in sheet.columns.items():
        is_label = name in declared or cells.kind == "category"
        candidates[name] = Candidate(cells, is_label, rows)
    return candidates


def _few_whole(columns: list[Candidate]) -> list[Candidate]:
    """The columns of whole numbers. Among thousands of markers or counts, bookkeeping comes first."""
    return [column for column in columns if column.is_whole][:MOST_COMPARED]


def _choose_inputs(free: list[Candidate], outputs: list[Candidate]) -> _Choice:
    choice = _Choice([], outputs)
    for column in free:
        if reason := bookkeeping.plain_reason(column):
            choice.left_out[column.name] = LeftOut(reason)
        else:
            choice.inputs.append(column)
    # Run numbers that explain nothing go first, or they would pass for the input that restatements must leave.
    choice.leave_out_each(Reason.IDENTIFIER, lambda column: bookkeeping.is_run_number(column, [], outputs))
    for output in outputs:
        for restatement in restatements(output, choice.inputs, outputs):
            choice.leave_out(restatement)
    choice.leave_out_each(
        Reason.IDENTIFIER, lambda column: bookkeeping.is_run_number(column, choice.others(column), outputs)
    )
    choice.leave_out_each(Reason.DESIGN_RECORD, lambda column: bookkeeping.is_point_type(column, choice.others(column)))
    choice.leave_out_each(Reason.REPLICATE_COUNTER, lambda column: _counts_replicates(column, choice))
    return choice


def _counts_replicates(column: Candidate, choice: _Choice) -> bool:
    if column.is_named(role_names.LOT, role_names.BLOCK):
        return False
    return bookkeeping.counts_replicates(column, choice.others(column), choice.outputs)


def _leave_out_groupings(choice: _Choice, free: list[Candidate]) -> dict[lots.Grouping, Reason]:
    """The samples, lots and blocks among the columns that the user gave no role."""
    named = [column for column in free if column.has_grouping_name]
    unnamed = [column for column in free if not column.has_grouping_name and (column.is_label or column.is_whole)]
    found = {}
    for column in named + unnamed[:MOST_COMPARED]:
        earlier = choice.left_out.get(column.name)
        if earlier and earlier.reason not in _MAY_NAME_GROUPS:
            continue
        if bookkeeping.plain_reason(column) not in _MAY_NAME_GROUPS or column.is_named(role_names.FOLD):
            continue
        grouping = lots.grouping_of(column)
        if grouping is None or _counts_replicates(column, choice):
            continue
        kind = lots.kind_of_grouping(grouping, choice.others(column), choice.outputs)
        if kind and choice.leave_out({column.name: LeftOut(kind)}):
            choice.left_out[column.name] = LeftOut(kind)  # in place of 'an identifier'
            found[grouping] = kind
    return found


def _group(groupings: dict[lots.Grouping, Reason]) -> str | None:
    groups = [grouping for grouping, kind in groupings.items() if kind is not Reason.BLOCK]
    return lots.widest_group(groups).column.name if groups else None


def _block(groupings: dict[lots.Grouping, Reason]) -> str | None:
    blocks = [grouping for grouping, kind in groupings.items() if kind is Reason.BLOCK]
    if not blocks:
        return None
    return max(blocks, key=lambda block: block.column.is_named(role_names.BLOCK)).column.name


def _leave_out_twins(choice: _Choice) -> None:
    if len(choice.inputs) > MOST_COMPARED:
        return
    for column in list(choice.inputs):
        if actual := actual_twin(column, choice.others(column)):
            choice.leave_out({column.name: LeftOut(Reason.CODED_TWIN, (actual.name,))})


def _label_codes(choice: _Choice) -> list[str]:
    whole = _few_whole(choice.inputs)
    return [column.name for column in whole if is_label_code(column, choice.others(column), choice.outputs)]
