"""Writing a study file that its owner can go on editing."""

import json
import re
import textwrap
from typing import Any

from farina.pipeline.sealing import sealed
from farina.study import Study

LINE_WIDTH = 116
_HINTS = {
    "group": "group: batch              # rows of one batch stay on one side of every split",
    "exclude_rows": "exclude_rows: [7, 12]     # numbered as in the spreadsheet",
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
_HINTS_WITHOUT_MODEL = {
    "group": "group: batch              # rows of one batch are subsamples, and no replicates",
    "exclude_rows": _HINTS["exclude_rows"],
    "columns": "columns:\n  yield: {unit: t/ha}",
}
_PLAIN_WORD = re.compile(r"[^\W\d][\w./-]*")
_YAML_KEYWORDS = ("null", "no", "yes", "on", "off", "true", "false")
_UNPRINTABLE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029]")


def _yaml(value: Any) -> str:
    """On one line. JSON's quoting is YAML's too."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    if isinstance(value, str) and _PLAIN_WORD.fullmatch(value) and value.lower() not in _YAML_KEYWORDS:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE_IN_YAML.sub(lambda character: f"\\u{ord(character[0]):04x}", quoted)


def _entry(key: str, value: Any) -> list[str]:
    """Within a section. Rules by name, such as those of the factors, get a line each."""
    if isinstance(value, dict) and value and all(isinstance(item, dict) for item in value.values()):
        return [f"  {_yaml(key)}:", *(f"    {_yaml(name)}: {_yaml(item)}" for name, item in value.items())]
    return [f"  {_yaml(key)}: {_yaml(value)}"]


def _comment(text: str) -> list[str]:
    """A line break in a column's name must not end the comment."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(printable, LINE_WIDTH, initial_indent="#   ", subsequent_indent="#     ")


def study_text(name: str, settings: dict[str, Any], skipped: dict[str, str], findings: list[str]) -> bytes:
    """`skipped` says why columns are no inputs, and `findings` what else was found in the table."""
    lines = [f'# Edit this study, then run it again with: farina run "studies/{name}.yaml"']
    if findings:
        lines += ["", "# Found in the table when this file was written. Every run looks again."]
        lines += [line for finding in findings for line in _comment(finding)]
    for key, value in settings.items():
        lines += ["", f"# {Study.model_fields[key].description}"]
        if isinstance(value, dict) and value:
            lines += [f"{key}:", *(line for inner, item in value.items() for line in _entry(inner, item))]
        elif isinstance(value, list):
            lines += [f"{key}:", *(f"  - {_yaml(item)}" for item in value)]
        else:
            lines.append(f"{key}: {_yaml(value)}")
        if key == "inputs":
            lines += [f"  # - {_yaml(column)}  # left out: {_yaml(reason)}" for column, reason in skipped.items()]
    lines += ["", "# More settings, to adapt and uncomment; docs/study-file.md lists them all."]
    hints = _HINTS if settings.get("fit_model", True) else _HINTS_WITHOUT_MODEL
    lines += [f"# {line}" for key, hint in hints.items() if key not in settings for line in hint.splitlines()]
    return sealed("\n".join([*lines, "", ""])).encode()
