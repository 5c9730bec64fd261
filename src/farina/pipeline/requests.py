"""What a user asks about a table, by a command's options or by clicking. Texts are as they were typed."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from farina.errors import FarinaError
from farina.pipeline.new_study import propose_model
from farina.pipeline.preview import Proposal, check_goals_without_inputs, read_with
from farina.planning.notation import one_goal_each, parse_limit, parse_target
from farina.study import Detection

GROUPS = "groups"
FINDINGS = (*Detection.model_fields, GROUPS)


def given(**settings: Any) -> dict[str, Any]:
    """Those that have a value."""
    return {name: value for name, value in settings.items() if value not in (None, [], {})}


@dataclass(frozen=True, kw_only=True)
class Request(ABC):
    command: ClassVar[str]
    outputs: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    keep_rows: list[int] = field(default_factory=list)
    exclude_rows: list[int] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)

    @property
    def rows(self) -> dict[str, Any]:
        return given(keep_rows=self.keep_rows, exclude_rows=self.exclude_rows)

    @abstractmethod
    def propose(self, table: Path) -> Proposal:
        """The study that answers it, checked against the table. Nothing is written or trained."""


@dataclass(frozen=True, kw_only=True)
class ModelRequest(Request):
    command = "run"
    minimize: list[str] = field(default_factory=list)
    maximize: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    group: str | None = None
    ignore: list[str] = field(default_factory=list)
    """Some of `FINDINGS`."""
    folds: str | None = None
    preset: str | None = None
    seed: int | None = None
    confirmation: str | None = None
    confirmation_sheet: str | None = None

    def _goals(self) -> dict[str, Any]:
        aims = [*((name, "minimize") for name in self.minimize), *((name, "maximize") for name in self.maximize)]
        return one_goal_each([*aims, *map(parse_target, self.targets), *map(parse_limit, self.limits)])

    def settings(self) -> dict[str, Any]:
        if unknown := [name for name in self.ignore if name not in FINDINGS]:
            raise FarinaError(f"'{unknown[0]}' is no finding. Choose from {', '.join(FINDINGS)}.")
        folds = int(self.folds) if self.folds and self.folds.isdecimal() else self.folds
        settings = given(inputs=self.inputs, outputs=self.outputs, categories=self.categories, group=self.group)
        settings |= given(preset=self.preset, seed=self.seed, **self.reading, **self.rows)
        settings |= given(
            detect={name: False for name in Detection.model_fields if name in self.ignore},
            goals=self._goals(),
            split=given(folds=folds),
            confirmation_table=given(file=self.confirmation, sheet=self.confirmation_sheet),
        )
        return {"group": None} | settings if GROUPS in self.ignore else settings

    def propose(self, table: Path) -> Proposal:
        settings = self.settings()
        if "outputs" not in settings and "goals" not in settings:
            raise FarinaError(f"Name the column to predict with -y. 'farina check {table}' shows the columns.")
        if "goals" in settings and "inputs" not in settings:
            check_goals_without_inputs(read_with(table, settings), settings)
        return propose_model(table, settings)


@dataclass(frozen=True, kw_only=True)
class TrialRequest(Request):
    command = "compare"
    block: str | None = None
    main_plot: list[str] = field(default_factory=list)
    group: str | None = None
    test: str = "lsd"
    as_named: bool = False

    def propose(self, table: Path) -> Proposal:
        from farina.pipeline.trial_preview import propose_trial

        if not self.outputs or not (self.inputs or self.main_plot):
            raise FarinaError(
                f"Name a response with -y and each factor with -x. 'farina check {table}' shows the columns."
            )
        options = given(outputs=self.outputs, group=self.group, **self.reading, **self.rows) | {
            "inputs": [*self.inputs, *self.main_plot],
            "fit_model": False,
            "comparisons": [given(block=self.block, main_plot=self.main_plot, test=self.test)],
        }
        return propose_trial(table, options, as_named=self.as_named)
