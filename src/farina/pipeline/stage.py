"""What the declaration of a stage says. It loads nothing that computes, so that a run with nothing to do is quick."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, cast

from pydantic_core import to_jsonable_python

from farina.pipeline.hashes import Layer
from farina.study import Study


@dataclass(frozen=True)
class WorkFile:
    """A file in a study's folder work/. It holds a result for each part of the study."""

    name: str
    holds: str
    """The result's class, as `module:Class`."""


def _always(study: Study) -> bool:
    return True


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    """Of its rule, and of its script in workflow/scripts/."""
    label: str
    """What a waiting user is told."""
    settings: tuple[str, ...] = ()
    """The attributes of the study that it is handed."""
    sources: tuple[str, ...] = ()
    """Those of its settings that name a file which it reads."""
    takes: tuple[WorkFile, ...] = ()
    gives: WorkFile | None = None
    publishes: tuple[str, ...] = ()
    """Patterns of the files that it writes for people, in the folder of the study or of each part."""
    layer: Layer = Layer.MODELLING
    needs_model: bool = True
    """Whether a study with `fit_model: false` goes without it."""
    applies: Callable[[Study], bool] = _always
    shards: Callable[[Study, int], int] | None = None
    """Into how many jobs it is cut, by the study and the bytes of its table."""
    is_reported: bool = True
    """Whether the report's sections can ask for its result."""
    runs_aside: bool = False
    """Whether the command hands it to its second process."""

    def is_part_of(self, study: Study) -> bool:
        return (study.fit_model or not self.needs_model) and self.applies(study)

    def may_publish(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.publishes)

    def values_in(self, study: Study) -> dict[str, Any]:
        """Its settings, as JSON would hold them."""
        return {name: to_jsonable_python(getattr(study, name)) for name in self.settings}

    def handed(self, study: Study) -> Study:
        """A study in which only this stage's settings can be read."""
        return cast(Study, _HandedSettings(self, study))


class _HandedSettings:
    def __init__(self, stage: Stage, study: Study) -> None:
        self._stage = stage.name
        vars(self).update({name: getattr(study, name) for name in stage.settings})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the stage '{self._stage}' does not declare the setting '{name}'")
