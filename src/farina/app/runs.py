"""The studies that are running. They belong to the server, so a page may be reloaded or closed meanwhile."""

import threading
from dataclasses import dataclass, field

from farina import api
from farina.app.working import attempt
from farina.errors import FarinaError
from farina.pipeline.overview import lines_of
from farina.pipeline.project import Project
from farina.pipeline.running import Progress
from farina.pipeline.stages import WRITE_REPORT


@dataclass(eq=False)
class Run:
    name: str
    progress: Progress | None = None
    headline: tuple[str, ...] = ()
    """It is known before the report is written."""
    notes: list[str] = field(default_factory=list)
    failure: str | None = None
    asks: bool = False
    """Whether the failure is a question about the table."""
    is_cancelled: bool = False
    ended: threading.Event = field(default_factory=threading.Event)

    def _listen(self, progress: Progress) -> None:
        if self.is_cancelled:
            raise FarinaError("cancelled")
        self.progress = progress
        if progress.stage == WRITE_REPORT.name and not self.headline:
            self.headline = lines_of(api.early_summary(Project().study_file(self.name)))

    def work(self, earlier: "Run | None") -> None:
        if earlier:
            earlier.ended.wait()
        outcome = attempt(lambda: api.run(Project().study_file(self.name), progress=self._listen))
        self.notes += outcome.notes
        self.is_cancelled = self.is_cancelled and outcome.value is None
        self.failure = None if self.is_cancelled else outcome.failure
        self.asks = outcome.question is not None
        self.ended.set()


_latest: dict[str, Run] = {}


def latest_run(name: str) -> Run | None:
    return _latest.get(name)


def is_running(name: str) -> bool:
    run = latest_run(name)
    return run is not None and not run.ended.is_set()


def start_run(name: str, notes: list[str] | None = None) -> None:
    """One that is under way gives way to it. Its finished steps are kept."""
    earlier = latest_run(name)
    if earlier and not earlier.ended.is_set():
        earlier.is_cancelled = True
    run = _latest[name] = Run(name, notes=notes or [])
    threading.Thread(target=run.work, args=(earlier,), daemon=True).start()
