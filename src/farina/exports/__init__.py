"""The model outside Farina."""

from dataclasses import dataclass

import numpy as np

from farina.exports.code import equations, javascript, matlab_function, python_module
from farina.exports.tracing import Program, trace
from farina.exports.weights import weights_table
from farina.exports.workbook import excel_workbook
from farina.models.model import Model
from farina.records import Floats
from farina.tables.writing import Result


class ProfilerScript(Result):
    """The JavaScript with which the report's profiler computes, and what its results are."""

    source: str
    steps: int
    """How much arithmetic a row takes."""
    headings: list[str]
    output_places: list[int]
    """Where each output's prediction lies among the results."""
    flag_place: int | None

    @staticmethod
    def of(program: Program) -> "ProfilerScript":
        results = program.results
        return ProfilerScript(
            source=javascript(program),
            steps=program.arithmetic,
            headings=[result.name for result in results],
            output_places=[k for k, result in enumerate(results) if result.is_prediction],
            flag_place=next((k for k, result in enumerate(results) if result.is_flag), None),
        )


@dataclass(frozen=True)
class Exports:
    """A model in the forms that need no Farina.

    Attributes
    ----------
    files
        The content of each file, by its path in the study's results, such as ``export/model.py``.
    profiler
        For the report.
    """

    files: dict[str, bytes | str]
    profiler: ProfilerScript


def export_model(model: Model, network: Model, given: Floats) -> Exports:
    """Write a model as Python, MATLAB, JavaScript and a workbook, and a network as equations and weights.

    Parameters
    ----------
    model
        The selected model, which may be a blend.
    network
        The best single network, which is small enough to print.
    given
        The measured settings, a row per sample. The first complete ones become the workbook's examples.
    """
    program = trace(model)
    printed = equations(trace(network, predictions_only=True))
    if model.simulated:
        printed = "This network was fitted to simulated data.\n\n" + printed
    files: dict[str, bytes | str] = {
        "export/model.py": python_module(program, model.simulated),
        "export/model.m": matlab_function(program, model.simulated),
        "export/model.xlsx": excel_workbook(program, _examples(model, program, given), model.simulated),
        "export/equations.txt": _marked_as_utf8(printed),
        "export/weights.csv": _marked_as_utf8(weights_table(network).csv()),
    }
    return Exports(files, ProfilerScript.of(program))


def _marked_as_utf8(text: str) -> str:
    """Without a byte-order mark, Excel and PowerShell read a file in the local code page."""
    return text if text.isascii() else "\ufeff" + text.removeprefix("\ufeff")


def _examples(model: Model, program: Program, given: Floats) -> Floats:
    """The rows that an export accepts or, if there are none, the top of each input's range."""
    usable = ~np.isnan(given).any(axis=1)
    for values, source in zip(given.T, program.inputs, strict=True):
        if source.codes:
            usable &= np.isin(values, list(source.codes.values()))
    if model.domain and not usable.any():
        return model.domain.high[None]
    return given[usable]
