"""The commands. Each imports what it needs only when it runs, so that `farina --help` is instant."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from farina import __version__
from farina.cli.compare import compare
from farina.cli.console import new_file, shown_progress, started, table_stream, tell
from farina.cli.curves import curves
from farina.cli.naming import file_or_study, is_study_file, model_file, study_name
from farina.cli.options import (
    READING,
    BelowLimit,
    Categories,
    Cores,
    Dates,
    Decimal,
    Encoding,
    ExcludeRows,
    Force,
    Group,
    Inputs,
    KeepRows,
    Limits,
    Many,
    Maximize,
    Minimize,
    Missing,
    Name,
    Outputs,
    Range,
    Sheet,
    Targets,
    given,
    request_options,
)
from farina.cli.planning import design, next_runs
from farina.errors import FarinaError, all_problems, listing
from farina.parallel import available_cores

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"farina {__version__}")
        raise typer.Exit


@app.callback()
def farina(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """From a measured table to a validated model, an optimum and a report.

    To work by clicking: farina app

    With data, start with: farina run TABLE -y OUTPUT

    To plan an experiment: farina design NAME -x heat=40..80 -x time=10..30 --maximize yield
    """


@app.command("app")
def open_app(
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="Default: a free one.")] = 0,
) -> None:
    """Open Farina in your browser, on this folder."""
    from farina.app import serve

    serve(port=port, opens_browser=not no_browser)


@app.command()
def run(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="TABLE|STUDY", help="A CSV, text or workbook file; or a study's name or file.")
    ],
    outputs: Outputs = None,
    inputs: Inputs = None,
    minimize: Minimize = None,
    maximize: Maximize = None,
    targets: Targets = None,
    limits: Limits = None,
    confirmation: Annotated[str | None, typer.Option(metavar="FILE", help="A table of confirmation runs.")] = None,
    confirmation_sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Their sheet, in that file or else in the table's workbook.")
    ] = None,
    categories: Categories = None,
    group: Group = None,
    ignore: Annotated[
        Many,
        typer.Option(
            metavar="FINDING", help="replicates, series, groups, mixture, odd_cells, bounds or whole_numbers."
        ),
    ] = None,
    folds: Annotated[str | None, typer.Option(metavar="N|COLUMN", help="The number of folds, or their column.")] = None,
    preset: Annotated[Literal["quick", "default", "thorough"] | None, typer.Option(help="The search's effort.")] = None,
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
    seed: Annotated[int | None, typer.Option(min=0, help="Of every random choice.")] = None,
    cores: Cores = None,
    profile: Annotated[str | None, typer.Option(metavar="FOLDER", help="A Snakemake profile, or 'slurm'.")] = None,
    force: Force = False,
) -> None:
    """Fit, validate and report a study."""
    from farina import api
    from farina.pipeline.interruption import minding_children
    from farina.pipeline.jobs import open_study
    from farina.pipeline.launch import run_with_profile
    from farina.pipeline.originals import follow_original
    from farina.pipeline.second_process import second_process

    goals = ("minimize", "maximize", "targets", "limits", "confirmation", "confirmation_sheet")
    options = request_options(context, *goals, "categories", "group", "ignore", "folds", "preset", "seed")
    file = file_or_study(file)
    second = None if profile else context.with_resource(second_process(cores))
    if not is_study_file(file):
        from farina.pipeline.requests import ModelRequest

        file = started(file, ModelRequest(**options), name, force, second)
    elif options != {"reading": {}} or name:
        raise FarinaError(f"Those options start a study from a table. To change this study, edit {file}.")
    study = open_study(file, replace=force)
    if force or profile:
        with study.project.locked(study.name):
            for table in study.study.tables:
                follow_original(study.project, table, force)
    with shown_progress() as listener:
        if profile:
            with minding_children():
                run_with_profile(study, profile, cores or available_cores(), listener)
        else:
            api.run_with(study.project.study_file(study.name), cores, listener, second)
    print(study.project.headline(study.name), end="")


app.command()(compare)
app.command()(curves)
app.command()(design)
app.command("next")(next_runs)


def _check_study(file: Path) -> None:
    from farina.pipeline.study_check import findings_of_study, sheet_of_study
    from farina.study_file import load_study
    from farina.tables.describing import describe_sheet, print_frame

    study = load_study(file)
    found = sheet_of_study(file, study)
    labelled = [name for name in study.categories if name in found.columns]
    print_frame(found.frame(labelled), table_stream())
    tell(*describe_sheet(found, labelled))
    tell(*findings_of_study(study, found))


@app.command()
def check(
    context: typer.Context,
    table: Annotated[
        Path, typer.Argument(metavar="TABLE|STUDY", help="A CSV, text or workbook file; or a study's name or file.")
    ],
    outputs: Outputs = None,
    inputs: Inputs = None,
    categories: Categories = None,
    group: Group = None,
    sheet: Sheet = None,
    range: Range = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing_values: Missing = None,
    below_limit: BelowLimit = None,
) -> None:
    """Show a table as understood: CSV on stdout, and what was assumed and found on stderr."""
    from farina.study import Reading
    from farina.tables.describing import describe_sheet, print_frame
    from farina.tables.reading import read_sheet

    table = file_or_study(table)
    if is_study_file(table):
        if given(context, "inputs", "outputs", "categories", "group", *READING):
            raise FarinaError(f"Those options are for a table. To change this study, edit {table}.")
        _check_study(table)
        return
    found = read_sheet(table, Reading(**given(context, *READING)))
    labelled = [found.find(name).name for name in categories or []]
    print_frame(found.frame(labelled), table_stream())
    tell(*describe_sheet(found, labelled))
    named = [found.find(name) for name in [*(inputs or []), *(outputs or [])]]
    used = named if inputs else found.columns.values()
    if problems := found.problems(cells for cells in used if cells.kind == "number" and cells.name not in labelled):
        raise all_problems(found.source, problems)
    if not outputs:
        tell("Add -y OUTPUT to see which columns are inputs, which rows belong together, and which cells are odd.")
        return
    from farina.pipeline.preview import findings_in

    tell(*findings_in(found, given(context, "inputs", "outputs", "categories", "group", *READING)))


@app.command()
def predict(
    context: typer.Context,
    model: Annotated[
        Path, typer.Argument(metavar="STUDY|MODEL.json", help="A study's name, its model.json, or a typed-in network.")
    ],
    table: Annotated[Path, typer.Argument(help="The rows to predict.")],
    save: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="A new file, in place of stdout.")] = None,
    sheet: Sheet = None,
    range: Range = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing_values: Missing = None,
    below_limit: BelowLimit = None,
) -> None:
    """Predict new rows: CSV on stdout. Measured outputs in the table are compared on stderr."""
    from farina import api
    from farina.tables.describing import print_frame

    if save and save.suffix.lower() not in ("", ".csv", ".txt"):
        raise FarinaError(f"--save writes a CSV file, which Excel opens. Name it {save.with_suffix('.csv')}.")
    predicted, notes = api.predict_file(model_file(model), table, given(context, *READING))
    with new_file(save) if save else nullcontext(table_stream()) as stream:
        print_frame(predicted.table, stream)
    tell(*notes)


@app.command()
def init() -> None:
    """Set this folder up for Snakemake and DVC."""
    from farina.pipeline.project import Project
    from farina.pipeline.versioning import initialize

    added = initialize(Project())
    outcome = f"Added {', '.join(added)}." if added else "This folder is set up."
    print(outcome, "Run 'snakemake --cores 8' or 'dvc repro'.")


@app.command()
def audit(
    study: Annotated[str | None, typer.Argument(help="Default: every study.")] = None,
    cores: Cores = None,
    all_files: Annotated[bool, typer.Option("--all-files", help="List the identical files too.")] = False,
) -> None:
    """Recompute in a scratch folder, and exit with 0 only if that agrees with results/."""
    from farina import api
    from farina.pipeline.project import Project

    names = Project().study_names()
    if study:
        names = [study_name(Path(study))]
    if not names:
        raise FarinaError("There is no study to audit here. Go to the folder that holds studies/ and results/.")
    failed = []
    for name in names:
        with shown_progress() as listener:
            audited = api.audit(name, cores=cores, progress=listener)
        print(*audited.lines(lists_identical=all_files), sep="\n")
        failed += audited.failed
    if failed:
        raise FarinaError(f"The audit failed, on {listing(dict.fromkeys(failed))}.")
    print(f"The audit passed: the results of {listing(names)} follow from their tables.")
