"""The command `farina compare`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from farina.cli.console import run_proposal
from farina.cli.options import (
    READING,
    BelowLimit,
    Cores,
    Dates,
    Decimal,
    Encoding,
    Force,
    Many,
    Missing,
    Name,
    Range,
    Sheet,
    given,
    require_table,
)
from farina.errors import FarinaError


def compare(
    context: typer.Context,
    table: Annotated[Path, typer.Argument(help="A CSV, text or workbook file, with a row for each measurement.")],
    outputs: Annotated[
        Many, typer.Option("-y", "--output", metavar="COLUMN", help="A response to compare. Repeat for more.")
    ] = None,
    inputs: Annotated[
        Many, typer.Option("-x", "--input", metavar="FACTOR", help="A column of treatments. Repeat for more.")
    ] = None,
    block: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of blocks.")] = None,
    main_plot: Annotated[
        Many, typer.Option(metavar="FACTOR", help="In a split plot, a factor of the main plots.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The batch or plot, where several rows come from one.")
    ] = None,
    test: Annotated[Literal["lsd", "tukey"], typer.Option(help="For the letters.")] = "lsd",
    as_named: Annotated[bool, typer.Option("--as-named", help="Look for no further block, group or factor.")] = False,
    sheet: Sheet = None,
    range: Range = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing_values: Missing = None,
    below_limit: BelowLimit = None,
    name: Name = None,
    cores: Cores = None,
    force: Force = False,
) -> None:
    """Compare the treatments of a trial: analysis of variance, and means with letters. No model is trained."""
    require_table(table)
    if not outputs or not (inputs or main_plot):
        raise FarinaError(f"Name a response with -y and each factor with -x. 'farina check {table}' shows the columns.")
    from farina.pipeline.trial_preview import propose_trial

    options = given(context, "outputs", "group", *READING) | {
        "inputs": [*(inputs or []), *(main_plot or [])],
        "fit_model": False,
        "comparisons": [given(context, "block", "main_plot", "test")],
    }
    run_proposal(table, propose_trial(table, options, as_named=as_named), name=name, force=force, cores=cores)
