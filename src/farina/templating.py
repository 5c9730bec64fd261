"""Filling the Jinja templates of a package. HTML ones escape all text."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

OPTIONS: dict[str, Any] = {
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "undefined": StrictUndefined,
}


@cache
def _environment(package: str) -> Environment:
    return Environment(loader=PackageLoader(package), autoescape=select_autoescape(["html.j2"]), **OPTIONS)


def fill(package: str, template: str, /, **values: Any) -> str:
    """Fill a template.

    Parameters
    ----------
    package
        The package, such as ``farina.report``, whose folder templates/ holds the template.
    template
        The template's file name.
    **values
        What the template refers to. A value that is missing is an error.
    """
    return _environment(package).get_template(template).render(values)
