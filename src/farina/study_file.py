"""Reading a study file, with errors that a scientist can act on."""

from pathlib import Path
from typing import Any, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from farina.errors import FarinaError, all_problems, suggestion
from farina.study import Study

MAX_BYTES = 2**20


class _TextLoader(yaml.BaseLoader):
    """Every value stays text until the schema types it, so `NO`, `001` and `1e-3` keep their meaning."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        node.value = [(key, value) for key, value in node.value if not _is_null(value)]
        return super().construct_mapping(node, deep)


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")


def sections_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for part in get_args(annotation) for section in sections_in(part)]


def _keys_at(schema: type[BaseModel], place: tuple[int | str, ...]) -> list[str]:
    by_name = False
    for key in place:
        if isinstance(key, str) and not by_name and key in schema.model_fields:
            annotation = schema.model_fields[key].annotation
            schema = (sections_in(annotation) or [schema])[0]
            by_name = get_origin(annotation) is dict
        else:
            by_name = False
    return list(schema.model_fields)


def explain(error: ValidationError, schema: type[BaseModel], source: str) -> FarinaError:
    problems = []
    for item in error.errors():
        place = " > ".join(f"item {key + 1}" if isinstance(key, int) else key for key in item["loc"])
        message = item["msg"].removeprefix("Value error, ").replace("Input should", "this should")
        if item["type"] == "extra_forbidden":
            hint = suggestion(str(item["loc"][-1]), _keys_at(schema, item["loc"][:-1]))
            problems.append(f"unknown key '{place}'. {hint}")
        elif item["type"] == "missing":
            problems.append(f"'{place}' is missing.")
        elif item["type"] == "model_type":
            problems.append(f"'{place or 'the file'}' should hold lines of the form 'key: value'.")
        else:
            given = f" (found '{item['input'][:60]}')" if isinstance(item["input"], str) else ""
            problems.append(f"{place}: {message}{given}." if place else f"{message}.")
    return all_problems(source, problems)


def parse_study(content: bytes, source: str) -> Study:
    if len(content) > MAX_BYTES:
        raise FarinaError(f"{source} is larger than a study file may be (1 MB).")
    try:
        return Study.model_validate(yaml.load(content, _TextLoader))
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise FarinaError(f"{source}{line}: {error.problem}. Check the indentation, colons and quotes.") from None
    except (yaml.YAMLError, RecursionError, OverflowError):
        raise FarinaError(f"{source} is not a readable study file. Save it as plain text in UTF-8.") from None
    except ValidationError as error:
        raise explain(error, Study, source) from None
    except ValueError as error:  # PyYAML lets a bad escape through as it is
        raise FarinaError(f"{source}: {error}.") from None


def load_study(path: Path) -> Study:
    return parse_study(path.read_bytes(), str(path))
