"""What was made of a table's columns, in words. It loads no library."""

from farina.errors import listing
from farina.experiment.role_findings import LeftOut, Reason, Roles

_PHRASES = {
    Reason.EMPTY: "empty",
    Reason.DATE: "a date or a time of day",
    Reason.IDENTIFIER: "an identifier or run number",
    Reason.RARE_LABELS: "an identifier: too few rows share each label",
    Reason.DESIGN_RECORD: "a design program's record of the kind of run",
    Reason.REPLICATE_COUNTER: "the number of a replicate",
    Reason.SPREAD: "a standard deviation or error",
    Reason.CODED_TWIN: "a coded copy of {first}",
    Reason.COPY: "a copy of the output {first}",
    Reason.REPLICATE_OF_OUTPUT: "another measurement of the output {first}",
    Reason.TERM_OF_SUM: "part of a sum or difference that gives the output {first}, with {rest}",
    Reason.TERM_OF_MEAN: "part of a mean that gives the output {first}, with {rest}",
    Reason.TERM_OF_PRODUCT: "part of a product or ratio that gives the output {first}, with {rest}",
    Reason.SAMPLE: "the name of a sample",
    Reason.LOT: "the name of a lot, batch or trial",
    Reason.BLOCK: "a block",
}


def why_left_out(left_out: LeftOut) -> str:
    """A phrase that completes 'it is ...'."""
    return _PHRASES[left_out.reason].format(first=listing(left_out.columns[:1]), rest=listing(left_out.columns[1:]))


def role_notes(roles: Roles) -> list[str]:
    """A line for each finding, with the option or setting that undoes it."""
    notes = []
    for name, left_out in roles.left_out.items():
        if name not in (roles.group, roles.block):
            notes.append(f"'{name}' is not used as an input: it is {why_left_out(left_out)}.")
    if notes:
        notes.append("To use a column that was left out, name the inputs with -x, or add it to 'inputs' in the study.")
    if roles.group:
        notes.append(_group_note(roles.group, roles.left_out[roles.group]))
    if roles.block:
        notes.append(
            f"'{roles.block}' is taken as a block, and is not an input. To undo that, name it with -x, or move it from"
            " 'response_surface: {block: ...}' to 'inputs' in the study."
        )
    if roles.categories:
        notes.append(
            f"The numbers in {listing(roles.categories)} are taken as labels, not amounts. To undo that, edit"
            " 'categories' in the study."
        )
    return notes


def _group_note(name: str, left_out: LeftOut) -> str:
    taken_as = "replicates" if left_out.reason is Reason.SAMPLE else "one lot, batch or trial"
    return (
        f"Rows with the same '{name}' are taken as {taken_as}, and stay on one side of every split. To undo that, name"
        " another column with --group, or remove 'group' from the study."
    )
