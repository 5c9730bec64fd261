"""The commands `farina design` and `farina next`."""

from pathlib import Path
from typing import Annotated

import typer

from farina.cli.console import table_stream, tell
from farina.cli.naming import file_or_study
from farina.cli.options import (
    READING,
    BelowLimit,
    Decimal,
    Encoding,
    Force,
    Limits,
    Many,
    Maximize,
    Minimize,
    Missing,
    Range,
    Sheet,
    Targets,
    given,
)

KINDS = "factorial, screening, composite, face-centered, box-behnken, mixture, space-filling or optimal"


def design(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Of the study and its run sheet.")],
    factors: Annotated[
        Many, typer.Option("-x", "--input", metavar="FACTOR", help="heat=40..80, or solvent=water,ethanol. Repeat.")
    ] = None,
    outputs: Annotated[
        Many, typer.Option("-y", "--output", metavar="OUTPUT", help="What you will measure. Repeat for more.")
    ] = None,
    maximize: Maximize = None,
    minimize: Minimize = None,
    targets: Targets = None,
    limits: Limits = None,
    runs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Your budget. Default: a usual one.")] = None,
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help=f"{KINDS}. Default: what suits.")] = None,
    blocks: Annotated[int, typer.Option(min=1, metavar="N", help="Days or lots that the runs are spread over.")] = 1,
    steps: Annotated[Many, typer.Option("--step", metavar="FACTOR=STEP", help="How finely it can be set.")] = None,
    units: Annotated[Many, typer.Option("--unit", metavar="NAME=UNIT", help="Of a factor or an output.")] = None,
    constraints: Annotated[
        Many, typer.Option("--constraint", metavar="TEXT", help='Such as "sugar + 2*fat <= 40".')
    ] = None,
    mixture: Annotated[str | None, typer.Option(metavar="A,B,C", help="Factors with a constant sum.")] = None,
    total: Annotated[float | None, typer.Option(metavar="SUM", help="Of the mixture. Default: 1 or 100.")] = None,
    effect: Annotated[float, typer.Option(metavar="SIZE", help="The least change that matters, for the power.")] = 2.0,
    noise: Annotated[float, typer.Option(metavar="SD", help="Between repeated runs, in the effect's unit.")] = 1.0,
    seed: Annotated[int, typer.Option(min=0, help="Of every random choice.")] = 0,
    augment: Annotated[Path | None, typer.Option(metavar="TABLE", help="Runs already made, to add to.")] = None,
    sheet: Sheet = None,
    range: Range = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    missing_values: Missing = None,
    below_limit: BelowLimit = None,
    force: Force = False,
) -> None:
    """Plan an experiment: a run sheet for Excel, a study that analyzes it, and a page on what it can tell."""
    from farina import api
    from farina.pipeline.design_request import DesignRequest
    from farina.study import Reading

    request = DesignRequest(
        name=name,
        augment=augment,
        reading=Reading(**given(context, *(option for option in READING if option in context.params))),
        **given(context, "factors", "outputs", "maximize", "minimize", "targets", "steps", "units", "constraints"),
        goal_limits=limits or (),
        **given(context, "mixture", "total", "runs", "kind", "blocks", "seed", "effect", "noise"),
    )
    print(*api.design(request, force=force).notes, sep="\n")


def next_runs(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="The name or the file of a study with goals.")],
    runs: Annotated[int, typer.Option(min=1, metavar="N", help="How many to propose.")] = 4,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: the study's.")] = None,
    force: Annotated[bool, typer.Option("--force", help="If two sheets were edited, take the newer.")] = False,
) -> None:
    """Propose the runs to do next: CSV on stdout, and a new run sheet."""
    from farina import api
    from farina.tables.describing import print_frame

    proposed = api.next_sheet(file_or_study(study), runs=runs, seed=seed, force=force)
    print_frame(proposed.table, table_stream())
    tell(*proposed.notes)
