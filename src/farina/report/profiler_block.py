"""What the profiler's scripts are told about a study. They read these fields by the same names."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar


@dataclass(frozen=True)
class Span:
    low: float
    high: float


@dataclass(frozen=True)
class Level:
    name: str
    code: int


@dataclass(frozen=True, kw_only=True)
class ProfiledInput:
    name: str
    title: str
    """The name without its unit."""
    unit: str
    levels: list[Level]
    """The categories that were trained on; empty for a number."""
    measured: Span
    trained: Span
    """Narrower than `measured` where an end was measured only in rows that test the model."""
    least: float | None
    most: float | None
    """With `least`, what is possible at all."""
    is_whole: bool
    is_imputed: bool


@dataclass(frozen=True, kw_only=True)
class ProfiledOutput:
    name: str
    title: str
    unit: str
    classes: list[str]
    """Empty for a number."""
    measured: Span
    place: int
    """Of its prediction among the script's results. Its interval, or its classes' probabilities, follow."""
    has_interval: bool
    is_uninformative: bool


@dataclass(frozen=True)
class ProfiledMixture:
    places: list[int]
    total: float
    tolerance: float


@dataclass(frozen=True, kw_only=True)
class ProfiledGoal:
    place: int
    """Among the outputs, followed by the inputs that have a goal."""
    title: str
    unit: str
    measured: Span
    is_set: bool
    """Whether it is one of the inputs of a setting."""
    aim: str
    target: float | None
    least: float | None
    most: float | None
    weight: float


@dataclass(frozen=True)
class NamedSetting:
    name: str
    setting: list[float]


@dataclass(frozen=True, kw_only=True)
class Profile:
    inputs: list[ProfiledInput]
    outputs: list[ProfiledOutput]
    headings: list[str]
    """Of the script's results, as `farina predict` writes them."""
    flag_place: int | None
    """Of the result that says whether a row is extrapolated."""
    level: float
    is_simulated: bool
    has_sliders: bool
    trace_points: int
    start: list[float]
    mixture: ProfiledMixture | None
    goals: list[ProfiledGoal]
    offers: list[NamedSetting]
    front: list[list[float]]
    inputs_with_goals: list[list[float]]
    """Their values at each setting of the front. Some may be formulas, which the page does not compute."""


@dataclass(eq=False)
class Profiler:
    """The block of a report in which the model runs."""

    kind: ClassVar = "profiler"
    profile: Profile
    script: str

    @property
    def facts(self) -> dict[str, Any]:
        return asdict(self.profile)
