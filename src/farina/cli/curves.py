"""The command `farina curves`."""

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
    given,
    request_options,
)

Size = Annotated[str | None, typer.Option(metavar="MM", help="Its diameter, or the column of that, for diffusivity.")]


def curves(
    context: typer.Context,
    table: Annotated[Path, typer.Argument(help="A row for each measurement, or a column for each curve.")],
    outputs: Annotated[
        Many, typer.Option("-y", "--output", metavar="COLUMN", help="What was followed. Repeat for more.")
    ] = None,
    time: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of times. Default: found.")] = None,
    inputs: Annotated[
        Many, typer.Option("-x", "--input", metavar="COLUMN", help="A condition of the curves. Default: found.")
    ] = None,
    temperature: Annotated[str | None, typer.Option(metavar="COLUMN", help="For Arrhenius' law.")] = None,
    replicate: Annotated[
        str | None, typer.Option("--replicate", "--group", metavar="COLUMN", help="Tells replicate curves apart.")
    ] = None,
    limits: Annotated[
        Many, typer.Option("--limit", metavar="OUTPUT=VALUE", help="When is it reached? Repeat for more.")
    ] = None,
    at: Annotated[
        Many, typer.Option(metavar="COLUMN=VALUE", help="An untested condition for that time. Repeat for more.")
    ] = None,
    equations: Annotated[
        Many, typer.Option("--equation", metavar="NAME", help="An equation, or: drying, change, growth.")
    ] = None,
    formulas: Annotated[
        Many, typer.Option("--formula", metavar="TEXT", help='Your own, such as "a * (1 - exp(-k * t))".')
    ] = None,
    moisture: Annotated[
        Literal["mass", "wet_basis", "dry_basis", "ratio"] | None, typer.Option(help="What drying curves hold.")
    ] = None,
    equilibrium: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The reading at which drying ends, or its column.")
    ] = None,
    slab: Annotated[
        str | None, typer.Option(metavar="MM", help="Its thickness, or the column of that, for diffusivity.")
    ] = None,
    cylinder: Size = None,
    sphere: Size = None,
    networks: Annotated[
        bool, typer.Option("--networks", help="Also judge the equation beside networks, and export the model.")
    ] = False,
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
    """Fit equations to curves over time: drying, storage or growth. Find their rates, and the shelf life."""
    require_table(table)
    from farina.pipeline.curve_request import CurveRequest

    columns = ("time", "temperature", "replicate")
    options = request_options(context, *columns, "limits", "at", "equations", "formulas", "moisture", "equilibrium")
    request = CurveRequest(**options, sizes=given(context, "slab", "cylinder", "sphere"), networks=networks)
    start_and_run(table, request, name, force, cores)
