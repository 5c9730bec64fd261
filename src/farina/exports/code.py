"""A model as Python, MATLAB and JavaScript source, and as equations. Users' text enters only as quoted literals."""

import json

from farina.exports.languages import JAVASCRIPT, MATLAB, PLAIN, PYTHON, write_out
from farina.exports.tracing import Program
from farina.tables.names import tidy
from farina.templating import fill


def python_module(program: Program, simulated: bool) -> str:
    listing = write_out(program, PYTHON, [f"x[{k}]" for k in range(len(program.inputs))], lambda k: f"v{k}")
    inputs = [(ascii(column.name), ascii(program.allowed(k))) for k, column in enumerate(program.columns)]
    results = [
        (
            ascii(r.name),
            f"bool({name})" if r.name == "extrapolated" else f"{r.levels!a}[int({name})]" if r.levels else name,
        )
        for r, name in zip(program.results, listing.results, strict=True)
    ]
    return fill(
        "farina.exports",
        "model.py.j2",
        inputs=inputs,
        assignments=listing.assignments,
        results=results,
        simulated=simulated,
    )


def _matlab_texts(texts: list[str]) -> str:
    quoted = ("'" + tidy(text).replace("'", "''") + "'" for text in texts)
    return "{" + ", ".join(quoted) + "}"


def matlab_function(program: Program, simulated: bool) -> str:
    listing = write_out(program, MATLAB, [f"x({k + 1})" for k in range(len(program.inputs))], lambda k: f"v({k + 1})")
    allowed = [program.allowed(k) or {} for k in range(len(program.inputs))]
    return fill(
        "farina.exports",
        "model.m.j2",
        inputs=_matlab_texts([column.name for column in program.columns]),
        levels=[_matlab_texts(list(levels)) for levels in allowed],
        codes=[list(levels.values()) for levels in allowed],
        names=_matlab_texts([result.name for result in program.results]),
        classes=[_matlab_texts(result.levels or []) for result in program.results],
        predicted=[k + 1 for k, result in enumerate(program.results) if result.is_prediction],
        listing=listing,
        simulated=simulated,
    )


def javascript(program: Program) -> str:
    listing = write_out(program, JAVASCRIPT, [f"x[{k}]" for k in range(len(program.inputs))], lambda k: f"v[{k}]")
    body = "".join(f"{name}={text.replace(' * ', '*').replace(' + ', '+')};\n" for _, name, text in listing.assignments)
    results = json.dumps([{"name": result.name, "levels": result.levels} for result in program.results]).replace(
        "<", "\\u003c"
    )
    return (
        f"const RESULTS = {results};\nfunction compute(x) {{\nconst v = [];\n{body}return"
        f" [{', '.join(listing.results)}];\n}}\n"
    )


def equations(program: Program) -> str:
    listing = write_out(program, PLAIN, [f"x{k + 1}" for k in range(len(program.inputs))], lambda k: f"v{k + 1}")

    def coding(levels: list[str] | None) -> str:
        return f", where {', '.join(f'{k} is {level}' for k, level in enumerate(levels))}" if levels else ""

    lines = [f"x{k + 1} = {column.label}{coding(column.levels)}" for k, column in enumerate(program.columns)]
    lines += ["", *(f"{name} = {text}" for _, name, text in listing.assignments), ""]
    lines += [f"{r.name} = {name}{coding(r.levels)}" for r, name in zip(program.results, listing.results, strict=True)]
    if any("[" in text for _, _, text in listing.assignments):
        lines += ["", "[a == b] is 1 if a equals b, and 0 otherwise."]
    return "\n".join(lines) + "\n"
