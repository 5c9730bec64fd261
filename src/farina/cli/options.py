"""The options that several commands share, and their translation into a study's settings."""

from typing import Annotated, Any, Literal

import typer

Many = list[str] | None
Outputs = Annotated[
    Many, typer.Option("-y", "--output", metavar="COLUMN", help="A column to predict. Repeat for more.")
]
Inputs = Annotated[
    Many, typer.Option("-x", "--input", metavar="COLUMN", help="A column to predict from. Default: the rest.")
]
Minimize = Annotated[Many, typer.Option(metavar="COLUMN", help="An output, or an input of -x, that should be low.")]
Maximize = Annotated[Many, typer.Option(metavar="COLUMN", help="An output, or an input of -x, that should be high.")]
Targets = Annotated[Many, typer.Option("--target", metavar="COLUMN=VALUE", help="A value to hit.")]
Limits = Annotated[
    Many,
    typer.Option("--limit", metavar="LIMIT", help='To be met: "MR<=0.1", or unquoted MR=..0.1, pH=5.. or pH=5..8.'),
]
Categories = Annotated[Many, typer.Option("--category", metavar="COLUMN", help="A column whose numbers are labels.")]
Group = Annotated[str | None, typer.Option(metavar="COLUMN", help="Rows that share it are never split up.")]
KeepRows = Annotated[
    list[int] | None, typer.Option("--keep-row", metavar="ROW", help="Is never set aside as odd. Repeat for more.")
]
ExcludeRows = Annotated[
    list[int] | None, typer.Option("--exclude-row", metavar="ROW", help="Is left out. Repeat for more.")
]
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
Name = Annotated[str | None, typer.Option(metavar="STUDY", help="Default: the table's file name.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an edited study or table; kept/ keeps it.")]
READING = ("sheet", "range", "encoding", "decimal", "dates", "missing_values", "below_limit")


def given(context: typer.Context, *names: str) -> dict[str, Any]:
    """Those of the named options that the user gave."""
    found = {}
    for name in names:
        value = context.params[name]
        if value not in (None, (), []):
            found[name] = list(value) if isinstance(value, tuple) else value
    return found


def request_options(context: typer.Context, *names: str) -> dict[str, Any]:
    """The options that every request about a table has, and the named ones."""
    common = ("outputs", "inputs", "keep_rows", "exclude_rows")
    return given(context, *common, *names) | {"reading": given(context, *READING)}
