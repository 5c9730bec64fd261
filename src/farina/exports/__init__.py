"""The model outside Farina."""

import numpy as np

from farina.exports.code import equations, javascript, matlab_function, python_module
from farina.exports.tracing import trace
from farina.exports.weights import weight_rows
from farina.exports.workbook import workbook
from farina.models.model import Model
from farina.records import Floats
from farina.tables.writing import csv_text


def export_files(model: Model, network: Model, given: Floats) -> dict[str, bytes | str]:
    """`given` holds the measured settings, of which the first complete ones become the workbook's examples."""
    program, usable = trace(model), ~np.isnan(given).any(axis=1)
    for k, levels in enumerate(program.known_levels):
        usable &= np.isin(given[:, k], levels) if levels else True
    examples = given[usable] if usable.any() or not model.domain else model.domain.high[None]
    warning = "This network was fitted to simulated data.\n\n" * model.simulated
    return {
        "export/model.py": python_module(program, model.simulated),
        "export/model.m": matlab_function(program, model.simulated),
        "export/model.xlsx": workbook(program, examples, model.simulated),
        "export/equations.txt": warning + equations(trace(network, predictions_only=True)),
        "export/weights.csv": csv_text(weight_rows(network)),
        "work/calculator.js": javascript(program),
    }
