"""Changing one setting of a study file. Its comments and its other settings stay as they are."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from farina.errors import FarinaError
from farina.pipeline.project import Project
from farina.study import Study
from farina.study_file import parse_study
from farina.tables.names import find_name

_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 2**20
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _on_one_line(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    mapping = CommentedMap(value)
    mapping.fa.set_flow_style()
    return mapping


def _key_in(section: CommentedMap, name: str) -> Any:
    """As the file spells it."""
    keys = {str(key): key for key in section}
    return keys.get(find_name(name, list(keys)) or "", name)


def _change(section: CommentedMap, path: Sequence[str], value: Any) -> None:
    """None removes the entry, and a section that it leaves empty."""
    key = _key_in(section, path[0])
    inner = section.get(key)
    if len(path) > 1:
        if not isinstance(inner, CommentedMap):
            inner = section[key] = CommentedMap()
        _change(inner, path[1:], value)
        if not inner:
            del section[key]
    elif isinstance(inner, CommentedMap) and isinstance(value, dict):
        for name in [*inner, *value]:
            _change(inner, [str(name)], value.get(name))
    elif value is not None:
        section[key] = _on_one_line(value)
    elif key in section:
        del section[key]


def _with_lost_comments(written: str, original: str) -> str:
    """A removed entry takes its comments with it, and those up to the next setting. They move to the end."""
    lost = Counter(_COMMENT.findall(original)) - Counter(_COMMENT.findall(written))
    return written + "".join(f"{comment}\n" for comment in lost.elements())


def _others(study: Study, section: str) -> dict[str, Any]:
    return study.model_dump(exclude={section})


def change_setting(project: Project, name: str, path: Sequence[str], value: Any) -> None:
    """`path` leads to the setting, as ("goals", "yield") does. Nothing is written unless the study stays valid."""
    file = project.study_file(name)
    content = file.read_bytes()
    before = parse_study(content, str(file))
    by_hand = FarinaError(f"{file} is written in a way that cannot be changed from here. Edit it in a text editor.")
    yaml = _round_trip()
    text = io.StringIO()
    try:
        settings = yaml.load(content)
        _change(settings, path, value)
        yaml.dump(settings, text)
    except YAMLError:
        raise by_hand from None
    changed = _with_lost_comments(text.getvalue(), content.decode(errors="replace")).encode()
    if _others(parse_study(changed, "That change"), path[0]) != _others(before, path[0]):
        raise by_hand
    project.write(file, changed)
