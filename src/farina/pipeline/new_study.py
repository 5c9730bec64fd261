"""`farina run TABLE`: from a table and some options to a study file that the user can go on editing."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from farina.errors import FarinaError, listing
from farina.pipeline.graph import Graph
from farina.pipeline.project import Project, safe_name
from farina.pipeline.provenance import file_hash
from farina.study import Reading, Study
from farina.study_file import parse_study

_HINTS = {
    "group": "group: batch              # rows of one batch stay on one side of every split",
    "preset": "preset: thorough          # quick, default or thorough",
    "columns": (
        "columns:                  # limits that cells must meet; an output's also bound its predictions\n"
        "  yield: {min: 0, max: 100, unit: '%'}"
    ),
    "goals": (
        "goals:                    # find the settings to run\n  yield: maximize\n  color: {target: 55}\n  time: {aim:"
        " minimize, max: 90}"
    ),
    "sweep": (
        "sweep:                    # your own topologies instead of the default search\n  topologies: [[4], [3, 5]]"
    ),
}
_SEAL = re.compile(rb"# unedited: (\w+)\r?\n")


def _yaml(value: Any) -> str:
    """On one line. JSON's quoting is YAML's too."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    plain = (
        isinstance(value, str)
        and re.fullmatch(r"[^\W\d][\w./-]*", value)
        and value.lower() not in ("null", "no", "yes", "on", "off", "true", "false")
    )
    return (
        value
        if plain
        else re.sub("[\x7f-\x9f\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", json.dumps(value, ensure_ascii=False))
    )


def _seal(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:12]


def study_text(name: str, settings: dict[str, Any], skipped: dict[str, str]) -> bytes:
    lines = [f'# Edit this study, then run it again with: farina run "studies/{name}.yaml"']
    for key, value in settings.items():
        lines += ["", f"# {Study.model_fields[key].description}"]
        if isinstance(value, dict):
            lines += [f"{key}:", *(f"  {_yaml(inner)}: {_yaml(item)}" for inner, item in value.items())]
        elif isinstance(value, list):
            lines += [f"{key}:", *(f"  - {_yaml(item)}" for item in value)]
        else:
            lines.append(f"{key}: {_yaml(value)}")
        if key == "inputs":
            lines += [f"  # - {_yaml(column)}  # left out: {_yaml(reason)}" for column, reason in skipped.items()]
    lines += ["", "# More settings, to adapt and uncomment; docs/study-file.md lists them all."]
    lines += [f"# {line}" for key, hint in _HINTS.items() if key not in settings for line in hint.splitlines()]
    body = "\n".join([*lines, "", ""]).encode()
    return body + f"# unedited: {_seal(body)}\n".encode()


def _is_unedited(content: bytes) -> bool:
    seal = _SEAL.search(content)
    return seal is not None and seal.end() == len(content) and seal[1].decode() == _seal(content[: seal.start()])


def _check_free(path: Path, is_replaceable: bool, what: str, force: bool) -> None:
    if path.exists() and not is_replaceable and not force:
        raise FarinaError(f"{path} already exists and {what}, or pass --force to replace it.")


def adopt_study(project: Project, source: Path, force: bool) -> str:
    """Copy a study file that lies elsewhere into studies/."""
    name, content = safe_name(source.stem), source.read_bytes()
    parse_study(content, str(source))
    target = project.root / "studies" / f"{name}.yaml"
    _check_free(target, file_hash(target) == file_hash(source), "is a different study. Rename yours", force)
    project.write(target, content)
    return name


def start_study(
    project: Project, table: Path, name: str | None, settings: dict[str, Any], force: bool
) -> tuple[str, list[str]]:
    """Nothing is written unless the table passes validation. Returns the study's name and notes for the user."""
    from farina.pipeline.checking import store_problems, validate_study
    from farina.pipeline.jobs import Job
    from farina.tables.reading import read_sheet
    from farina.tables.roles import choose_inputs, replicated_sample

    name, copy = safe_name(name or table.stem), f"data/raw/{safe_name(table.stem)}{safe_name('x' + table.suffix)[1:]}"
    reading = {key: value for key, value in settings.items() if key in Reading.model_fields}
    sheet, skipped = read_sheet(table, Reading(**reading)), dict[str, str]()
    if "inputs" not in settings:
        reserved = [
            column
            for column in (settings.get("group"), settings.get("split", {}).get("folds"))
            if isinstance(column, str)
        ]
        settings["inputs"], skipped = choose_inputs(
            sheet, settings["outputs"], reserved, settings.get("categories", [])
        )
    group = None if "group" in settings else replicated_sample(sheet, [*settings["inputs"], *settings["outputs"]])
    settings |= {"group": group} if group else {}
    settings = {"table": copy, "inputs": None, "outputs": None} | settings
    content, target = study_text(name, settings, skipped), project.root / "studies" / f"{name}.yaml"
    problems = validate_study(parse_study(content, "The options"), sheet)

    same_table = file_hash(project.root / copy) == file_hash(table)
    _check_free(project.root / copy, same_table, "holds a different table. Rename yours", force)
    _check_free(
        target,
        target.exists() and _is_unedited(target.read_bytes()),
        f"has been edited. Run it with 'farina run {target}', choose another --name",
        force,
    )
    with project.locked(name):
        if not same_table:
            project.write(project.root / copy, table.read_bytes())
        project.write(target, content)
        graph = Graph(project, name)
        if "validate_table" in graph.stale():  # saves the workflow reading the table again
            job = Job(graph, "validate_table", 1)
            store_problems(job, problems)
            job.finish()
    inputs = problems[""].roles.encoding.inputs
    notes = [
        f"Inputs: {listing([column.name for column in inputs])}.",
        *(f"'{column}' is not used as an input: it is {reason}." for column, reason in skipped.items()),
    ]
    notes += [f"Rows with the same '{group}' are taken as replicates, and stay on one side of every split."] * bool(
        group
    )
    return name, [*problems[""].roles.notes, *notes, f"The settings are in {target}."]
