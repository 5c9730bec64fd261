"""Writes docs/study-file.md from the schema: python docs/study_reference.py"""

import inspect
from pathlib import Path
from typing import Literal, get_args, get_origin

from farina.study import Study
from farina.study_file import sections_in

PAGE = Path(__file__).with_name("study-file.md")
OPENING = """\
# The study file

<!-- Written by docs/study_reference.py from src/farina/study.py. -->

A study is a YAML file in `studies/`; the five there are worked examples. Names of columns and categories match
regardless of case and stray spaces. Where a list is expected, a single value will do. An unknown key is an error.

```yaml
table: data/raw/flatbread.csv
inputs: [cultivar, oven_temperature, time]
outputs: [conductivity]
goals:
  conductivity: {aim: maximize, max: 0.39}
optimize:
  factors:
    time: {min: 5, step: 1}
```
"""


def choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in choices(part)]


def default_of(field):
    if field.is_required():
        return "required"
    text = str(list(field.default) if isinstance(field.default, tuple) else field.default).replace("'", "").lower()
    return "" if text in ("none", "[]", "{}") else f"`{text}`"


def describe(schema, place):
    lines = ["", f"## {f'`{place}`' if place else 'Top level'}", "", inspect.getdoc(schema), ""]
    lines += ["| key | default | meaning |", "|---|---|---|"]
    below = []
    for name, field in sorted(schema.model_fields.items(), key=lambda item: not item[1].is_required()):
        allowed = ", ".join(f"`{choice}`" for choice in choices(field.annotation))
        lines.append(f"| `{name}` | {default_of(field)} | {field.description}{f' One of {allowed}.' * bool(allowed)} |")
        for section in sections_in(field.annotation):
            each = {dict: " > NAME", list: " > each item"}.get(get_origin(field.annotation), "")
            below += describe(section, f"{place} > {name}{each}".removeprefix(" > "))
    return lines + below


def page():
    return OPENING + "\n".join(describe(Study, "")) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
