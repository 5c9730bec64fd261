"""The command `farina compare`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from farina.cli.console import start_and_run
from farina.cli.naming import require_table
from farina.cli.options import (
    BelowLimit,
    Cores,
    Dates,
    Decimal,
    Encoding,
    ExcludeRows,
    Force,
    KeepRows,
    Many,
    Missing,
    Name,
    Range,
    Sheet,
    request_options,
)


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
    keep_rows: KeepRows = None,
    exclude_rows: ExcludeRows = None,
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
    from farina.pipeline.requests import TrialRequest

    request = TrialRequest(**request_options(context, "block", "main_plot", "group", "test", "as_named"))
    start_and_run(table, request, name, force, cores)
