"""A model as Python, MATLAB and JavaScript source, and as equations. Users' text enters only as quoted literals."""

import json
import re
from collections.abc import Iterable

from farina.exports.languages import MATLAB, PLAIN, PYTHON, write_out
from farina.exports.symbols import EQUALS
from farina.exports.tape import OPERATIONS, record
from farina.exports.tracing import ComputedColumn, Program
from farina.tables.names import tidy
from farina.templating import fill

_MATLAB_LINE = 100  # characters, after which a list goes on in the next line
_BEYOND_ASCII = re.compile(r"([^ -~]+)")


def python_module(program: Program, simulated: bool) -> str:
    """The text of model.py. If `simulated`, it says that the model was fitted to simulated data."""
    names = [f"x[{k}]" for k in range(len(program.inputs))]
    listing = write_out(program, PYTHON, names, lambda k: f"v{k}")
    inputs = [(ascii(source.column.name), ascii(source.codes)) for source in program.inputs]
    results = [
        (ascii(result.name), _python_value(result, variable))
        for result, variable in zip(program.results, listing.results, strict=True)
    ]
    return fill(
        "farina.exports",
        "model.py.j2",
        inputs=inputs,
        assignments=listing.assignments,
        results=results,
        simulated=simulated,
    )


def _python_value(result: ComputedColumn, variable: str) -> str:
    if result.is_flag:
        return f"bool({variable})"
    if result.levels:
        return f"{result.levels!a}[int({variable})]"
    return variable


def matlab_function(program: Program, simulated: bool) -> str:
    """The text of model.m. If `simulated`, it says that the model was fitted to simulated data."""
    names = [f"x({k + 1})" for k in range(len(program.inputs))]
    listing = write_out(program, MATLAB, names, lambda k: f"v({k + 1})")
    categories = [source.codes or {} for source in program.inputs]
    return fill(
        "farina.exports",
        "model.m.j2",
        inputs=_matlab_texts(source.column.name for source in program.inputs),
        levels=_matlab_list((_matlab_texts(codes) for codes in categories), "{}"),
        codes=_matlab_list((_matlab_list(codes.values(), "[]") for codes in categories), "{}"),
        names=_matlab_texts(result.name for result in program.results),
        classes=_matlab_list((_matlab_texts(result.levels or []) for result in program.results), "{}"),
        predicted=_matlab_list((k + 1 for k, result in enumerate(program.results) if result.is_prediction), "[]"),
        results=_matlab_list(listing.results, "[]"),
        listing=listing,
        simulated=simulated,
    )


def _matlab_list(items: Iterable[object], brackets: str) -> str:
    """A row, over as many lines as it needs."""
    lines: list[str] = []
    for item in map(str, items):
        if lines and len(lines[-1]) + len(item) < _MATLAB_LINE:
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    return brackets[0] + ", ...\n  ".join(lines) + brackets[1]


def _matlab_texts(texts: Iterable[str]) -> str:
    return _matlab_list(map(_matlab_text, texts), "{}")


def _matlab_text(text: str) -> str:
    """In ASCII, since on Windows older versions of MATLAB and Octave read source files in the local code page."""
    parts = []
    for run in filter(None, _BEYOND_ASCII.split(tidy(text))):
        if _BEYOND_ASCII.match(run):
            parts.append(f"native2unicode(uint8({list(run.encode())}), 'UTF-8')")
        else:
            parts.append("'" + run.replace("'", "''") + "'")
    if len(parts) > 1:
        return _matlab_list(parts, "[]")
    return parts[0] if parts else "''"


def javascript(program: Program) -> str:
    """The function `compute`. For each row of inputs it gives the program's results, and then its derived inputs."""
    wanted = [*(result.symbol for result in program.results), *program.derived]
    tape = record([source.symbol for source in program.inputs], wanted)
    return fill(
        "farina.exports",
        "model.js.j2",
        tape=tape,
        steps=json.dumps(tape.steps, separators=(",", ":")),
        expressions=[form.format("memory[a]", "memory[b]") for form in OPERATIONS.values()],
    )


def equations(program: Program) -> str:
    """A program as one would print it in a paper: the inputs, the working, and the results."""
    names = [f"x{k + 1}" for k in range(len(program.inputs))]
    listing = write_out(program, PLAIN, names, lambda k: f"v{k + 1}")
    lines = []
    for name, source in zip(names, program.inputs, strict=True):
        lines.append(f"{name} = {source.column.label}{_coding(source.column.levels)}")
    lines.append("")
    for assignment in listing.assignments:
        lines.append(f"{assignment.variable} = {assignment.expression}")
    lines.append("")
    for result, variable in zip(program.results, listing.results, strict=True):
        lines.append(f"{result.name} = {variable}{_coding(result.levels)}")
    if any(step.operation is EQUALS for step in program.steps):
        lines += ["", "[a == b] is 1 if a equals b, and 0 otherwise."]
    return "\n".join(lines) + "\n"


def _coding(levels: list[str] | None) -> str:
    if not levels:
        return ""
    return ", where " + ", ".join(f"{code} is {level}" for code, level in enumerate(levels))
