"""The commands. Each imports what it needs only when it runs, so that `farina --help` is instant."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from farina import __version__
from farina.errors import FarinaError, all_problems, describe_failure, listing
from farina.parallel import available_cores

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


Many = list[str] | None
Outputs = Annotated[
    Many, typer.Option("-y", "--output", metavar="COLUMN", help="A column to predict. Repeat for more.")
]
Inputs = Annotated[
    Many, typer.Option("-x", "--input", metavar="COLUMN", help="A column to predict from. Default: the rest.")
]
Categories = Annotated[Many, typer.Option("--category", metavar="COLUMN", help="A column whose numbers are labels.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")]
Range = Annotated[str | None, typer.Option(metavar="CELLS", help="The table's cells, such as B5:E40.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="A text file's encoding, such as cp1250.")]
Decimal = Annotated[
    Literal["point", "comma"] | None, typer.Option(help="The decimal mark, if the file leaves it open.")
]
Dates = Annotated[Literal["day_first", "month_first"] | None, typer.Option(help="How to read 01/02/2024.")]
Missing = Annotated[Many, typer.Option("--missing", metavar="TEXT", help="Means 'not measured', such as n.d.")]
BelowLimit = Annotated[Literal["zero", "half", "limit", "missing"] | None, typer.Option(help="What <0.05 stands for.")]
Cores = Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: all. Results do not depend on it.")]
_READING = ("sheet", "range", "encoding", "decimal", "dates", "missing_values", "below_limit")


def _given(context: typer.Context, *names: str) -> dict[str, Any]:
    values = {name: context.params[name] for name in names}
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in values.items()
        if value not in (None, (), [])
    }


def _tell(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"farina {__version__}")
        raise typer.Exit


@app.callback()
def farina(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """From a measured table to a validated model, an optimum and a report.

    Start with: farina run TABLE -y OUTPUT
    """


def _study_settings(context: typer.Context) -> dict[str, Any]:
    settings = _given(context, "inputs", "outputs", "categories", "group", "preset", "seed", *_READING)
    aims = _given(context, "minimize", "maximize")
    if set(aims.get("minimize", [])) & set(aims.get("maximize", [])):
        raise FarinaError("An output cannot be both minimized and maximized.")
    if goals := {name: aim for aim, names in aims.items() for name in names}:
        settings |= {"outputs": list(dict.fromkeys([*settings.get("outputs", []), *goals])), "goals": goals}
    if folds := context.params["folds"]:
        settings["split"] = {"folds": int(folds) if folds.isdecimal() else folds}
    return settings


@app.command()
def run(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="TABLE|STUDY.yaml", help="A CSV, text or workbook file; or a study file.")
    ],
    outputs: Outputs = None,
    inputs: Inputs = None,
    minimize: Annotated[Many, typer.Option(metavar="OUTPUT", help="Find the settings that lower this output.")] = None,
    maximize: Annotated[Many, typer.Option(metavar="OUTPUT", help="Find the settings that raise this output.")] = None,
    categories: Categories = None,
    group: Annotated[str | None, typer.Option(metavar="COLUMN", help="Rows that share it are never split up.")] = None,
    folds: Annotated[str | None, typer.Option(metavar="N|COLUMN", help="The number of folds, or their column.")] = None,
    preset: Annotated[Literal["quick", "default", "thorough"] | None, typer.Option(help="The search's effort.")] = None,
    sheet: Sheet = None,
    range: Range = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing_values: Missing = None,
    below_limit: BelowLimit = None,
    name: Annotated[str | None, typer.Option(metavar="STUDY", help="Default: the table's file name.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Of every random choice.")] = None,
    cores: Cores = None,
    profile: Annotated[str | None, typer.Option(metavar="FOLDER", help="A Snakemake profile, or 'slurm'.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an edited study or a different table.")] = False,
) -> None:
    """Fit, validate and report a study."""
    from farina.pipeline.numerics import pin_numerics

    pin_numerics()
    from farina.pipeline.graph import Graph
    from farina.pipeline.launch import run_workflow
    from farina.pipeline.new_study import adopt_study, start_study
    from farina.pipeline.project import Project

    settings, project = _study_settings(context), Project()
    if not file.is_file():
        raise FarinaError(f"{file}: there is no such file. Check the name and the folder.")
    if file.suffix in (".yaml", ".yml"):
        if settings or name:
            raise FarinaError(f"Those options start a study from a table. To change this study, edit {file}.")
        folder = file.absolute().parent
        if folder.name == "studies":
            project, name = Project(Path(os.path.relpath(folder.parent))), file.stem
        else:
            name = adopt_study(project, file, force)
    else:
        if "outputs" not in settings:
            raise FarinaError(f"Name the column to predict with -y. 'farina check {file}' shows the columns.")
        if "goals" in settings and "inputs" not in settings:
            raise FarinaError(
                "Goals need -x for each factor that you can set, or other responses would be taken for factors."
            )
        name, notes = start_study(project, file, name, settings, force)
        _tell(*notes)
    graph = Graph(project, name)
    graph.require_files()
    run_workflow(graph, cores or available_cores(), profile)
    print(project.headline(name), end="")


@app.command()
def check(
    context: typer.Context,
    table: Annotated[Path, typer.Argument(help="A CSV, text or workbook file.")],
    outputs: Outputs = None,
    inputs: Inputs = None,
    categories: Categories = None,
    sheet: Sheet = None,
    range: Range = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing_values: Missing = None,
    below_limit: BelowLimit = None,
) -> None:
    """Show a table as understood: CSV on stdout, and what was assumed on stderr."""
    from farina.study import Reading
    from farina.tables.describing import describe_sheet, print_frame
    from farina.tables.reading import read_sheet

    found = read_sheet(table, Reading(**_given(context, *_READING)))
    labelled = [found.find(name).name for name in categories or []]
    print_frame(found.frame(labelled), sys.stdout)
    _tell(*describe_sheet(found, labelled, outputs or [], inputs or []))
    used = map(found.find, [*inputs, *(outputs or [])]) if inputs else found.columns.values()
    if problems := found.problems(cells for cells in used if cells.kind == "number" and cells.name not in labelled):
        raise all_problems(found.source, problems)


@app.command()
def predict(
    context: typer.Context,
    model_file: Annotated[
        Path, typer.Argument(metavar="MODEL.json", help="results/<study>/model.json, or a typed-in network.")
    ],
    table: Annotated[Path, typer.Argument(help="The rows to predict.")],
    sheet: Sheet = None,
    range: Range = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing_values: Missing = None,
    below_limit: BelowLimit = None,
) -> None:
    """Predict new rows: CSV on stdout. Measured outputs in the table are compared on stderr."""
    from farina.analysis.monitoring import predict_sheet
    from farina.models.loading import load
    from farina.study import Reading
    from farina.tables.describing import print_frame
    from farina.tables.reading import read_sheet

    frame, notes = predict_sheet(load(model_file), read_sheet(table, Reading(**_given(context, *_READING))))
    print_frame(frame, sys.stdout)
    _tell(*notes)


@app.command()
def init() -> None:
    """Set this folder up for Snakemake and DVC."""
    from farina.pipeline.project import Project
    from farina.pipeline.versioning import initialize

    added = initialize(Project())
    print(
        f"Added {', '.join(added)}." if added else "This folder is set up.", "Run 'snakemake --cores 8' or 'dvc repro'."
    )


@app.command()
def audit(
    study: Annotated[str | None, typer.Argument(help="Default: every study.")] = None, cores: Cores = None
) -> None:
    """Recompute in a scratch folder, and exit with 0 only if that agrees with results/."""
    from farina.pipeline import audit as auditing
    from farina.pipeline.graph import Graph
    from farina.pipeline.project import Project

    project, failed = Project(), []
    names = [Path(study).stem if study.endswith((".yaml", ".yml")) else study] if study else project.study_names()
    if not names:
        raise FarinaError("There is no study to audit here. Go to the folder that holds studies/ and results/.")
    for name in names:
        findings = auditing.audit(Graph(project, name), cores or available_cores())
        print(*(f"{finding.subject}: {finding.verdict}" for finding in findings), sep="\n")
        failed += [finding.subject for finding in findings if not finding.passes]
    if failed:
        raise FarinaError(f"The audit failed, on {listing(dict.fromkeys(failed))}.")
    print(f"The audit passed: the results of {listing(names)} follow from their tables.")


def main() -> None:
    gc.set_threshold(100_000)  # imports create many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except Exception as error:
        if (message := describe_failure(error)) is None:
            raise
        sys.exit(message)
