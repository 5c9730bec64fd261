"""What Python users get, and what the command and the app call. Paths start from the current folder."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from farina.errors import FarinaError, listing
from farina.parallel import available_cores
from farina.pipeline.jobs import StudyJobs, open_study
from farina.pipeline.originals import follow_original
from farina.pipeline.project import Project
from farina.pipeline.running import Listener, run_study
from farina.pipeline.second_process import SecondProcess
from farina.pipeline.stage import WorkFile
from farina.pipeline.startup import pin_vector_width

if TYPE_CHECKING:
    import pandas as pd

    from farina.analysis.monitoring import PredictedSheet
    from farina.models.model import Model
    from farina.pipeline.audit_summary import Audit
    from farina.pipeline.design_request import DesignRequest
    from farina.pipeline.new_design import NewDesign
    from farina.pipeline.new_study import NewStudy
    from farina.pipeline.next_sheet import NextRuns
    from farina.pipeline.requests import Request
    from farina.pipeline.work_files import ByPart
    from farina.tables.writing import Result

Wanted = TypeVar("Wanted", bound="Result")


@dataclass(frozen=True)
class _Snapshot:
    """A run's work files. They are read at once, so that a later run cannot change them, and parsed when needed."""

    contents: dict[WorkFile, bytes]
    has_model: bool

    @staticmethod
    def of(study: StudyJobs) -> "_Snapshot":
        reported = study.before(study.jobs[-1])
        return _Snapshot(
            {job.stage.gives: (study.folder / job.output).read_bytes() for job in reported if job.stage.gives},
            study.study.fit_model,
        )

    @cached_property
    def parsed(self) -> "list[ByPart]":
        from farina.pipeline.work_files import from_bytes

        return [from_bytes(file, content) for file, content in self.contents.items()]


@dataclass(frozen=True)
class Results:
    """What `farina.run` found.

    Attributes
    ----------
    name
        The study's.
    summary
        The headline, as the command prints it.
    folder
        Where the files lie.
    """

    name: str
    summary: str
    folder: Path
    _snapshot: _Snapshot = field(repr=False)
    _part: str = ""

    @property
    def report(self) -> Path:
        """The path of report.html."""
        return self.folder / "report.html"

    @property
    def _found(self) -> "list[Result]":
        return [by_part[self._part] for by_part in self._snapshot.parsed if self._part in by_part]

    @cached_property
    def parts(self) -> "dict[str, Results]":
        """The results of each part of a repeated study, by its folder's name; otherwise empty."""
        if self._part:
            return {}
        folders = [folder for folder in self._snapshot.parsed[0] if folder]
        return {part: Results(self.name, self.summary, self.folder / part, self._snapshot, part) for part in folders}

    def get(self, kind: type[Wanted]) -> Wanted:
        """One stage's typed result, by its class, such as `farina.analysis.sensitivity.Sensitivity`."""
        for result in self._found:
            if isinstance(result, kind):
                return result
        if self.parts:
            raise FarinaError(f"The study '{self.name}' is repeated. Ask one of its parts: {listing(self.parts)}.")
        raise FarinaError(f"The study '{self.name}' has no {kind.__name__}.")

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """{output: {model: {metric: value}}} on held-out rows; for a repeated study, that for each part.

        Empty for a study that fits no model.
        """
        from farina.search.evaluation import Evaluation

        if not self._snapshot.has_model:
            return {}
        if self.parts:
            return {name: part.metrics for name, part in self.parts.items()}
        return self.get(Evaluation).metrics

    @cached_property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Each file of the folder tables/, by its name without .csv."""
        return {name: table.frame() for result in self._found for name, table in result.tables().items()}

    @property
    def model(self) -> "Model":
        """The selected model, as `farina.load` would open it."""
        from farina.search.selection import Selections

        if not self._snapshot.has_model:
            raise FarinaError(f"The study '{self.name}' fits no model. Its findings are in the results' tables.")
        return self.get(Selections).final.model


def run(study: str | PathLike[str], *, cores: int | None = None, progress: Listener | None = None) -> Results:
    """Run a study, as `farina run` does, all in this process. Only what an edit affects is computed again.

    Parameters
    ----------
    study
        The path of a study file. Results go to results/, beside the folder studies/ that holds it. A study file
        that lies elsewhere is first copied into studies/ of the current folder.
    cores
        How many may be used; by default, all. The results do not depend on it.
    progress
        Called with a `farina.Progress` when a step starts, and as it goes on, in the caller's own thread. An
        exception that it raises ends the run; finished steps are kept.

    Returns
    -------
    Results
        With `metrics`, `tables`, `model`, and the path of the `report`.

    Raises
    ------
    FarinaError
        For bad input, or if the study is already running.

    Examples
    --------
    >>> results = farina.run("studies/flatbread.yaml", cores=2, progress=print)
    >>> results.metrics["conductivity"]["selected"]["rmse"]
    >>> results.tables["predictions"].head()
    """
    return run_with(Path(study), cores, progress, second=None)


def run_with(study: Path, cores: int | None, progress: Listener | None, second: SecondProcess | None) -> Results:
    """As `run`, with some steps in a `second` process."""
    if cores is not None and cores < 1:
        raise FarinaError(f"cores must be 1 or more, not {cores}.")
    pin_vector_width()
    jobs = open_study(study)
    with jobs.project.locked(jobs.name):
        for table in jobs.study.tables:
            follow_original(jobs.project, table)
        run_study(jobs, cores or available_cores(), progress, second)
        return Results(jobs.name, jobs.project.summary(jobs.name), jobs.folder.absolute(), _Snapshot.of(jobs))


def start(table: Path, request: "Request", *, name: str | None = None, force: bool = False) -> "NewStudy":
    """Write the study that answers a request about a table. Nothing is written unless the table suits it."""
    from farina.pipeline.new_study import write_study

    return write_study(Project(), table, request.propose(table), name=name, force=force)


def early_summary(study: Path) -> str:
    """The headline of a run that has reached its report, which takes longer than a new optimum does."""
    from farina.report.publishing import summary_text
    from farina.report.results import PartResults

    jobs = open_study(study)
    parsed = _Snapshot.of(jobs).parsed

    def results_of(part: str) -> PartResults:
        return PartResults(jobs.name, jobs.study, jobs.provenance, [own[part] for own in parsed if part in own])

    return summary_text(results_of(""), {part: results_of(part) for part in parsed[0] if part})


def predict_file(model_file: Path, table: Path, reading: dict[str, Any]) -> "tuple[PredictedSheet, list[str]]":
    """The predictions for a table's rows, and what its owner should know about them."""
    from farina.analysis.monitoring import predict_sheet
    from farina.models.loading import load
    from farina.report.prediction_notes import prediction_notes
    from farina.study import Reading
    from farina.tables.reading import read_sheet

    model = load(model_file)
    rows = read_sheet(table, Reading(**reading))
    predicted = predict_sheet(model, rows)
    return predicted, prediction_notes(model, rows, predicted)


def audit(name: str, *, cores: int | None = None, progress: Listener | None = None) -> "Audit":
    """Compute the study of that name again in a scratch folder, and compare, as `farina audit` does."""
    pin_vector_width()
    from farina.pipeline import audit as auditing
    from farina.pipeline.audit_summary import Audit

    return Audit(name, auditing.audit(StudyJobs(Project(), name), cores or available_cores(), progress))


def design(request: "DesignRequest", *, force: bool = False) -> "NewDesign":
    """Plan an experiment, and write its run sheet, its study and its page, as `farina design` does."""
    from farina.pipeline.new_design import start_design

    return start_design(Project(), request, force=force)


def next_sheet(
    study: str | PathLike[str], *, runs: int = 4, seed: int | None = None, force: bool = False
) -> "NextRuns":
    """Propose a study's next runs and write their sheet, as `farina next` does.

    Parameters
    ----------
    study
        The path of a study file with goals.
    runs
        How many to propose.
    seed
        Of every random choice; by default, the study's.
    force
        If two of the study's sheets were edited, go on with the newer.

    Returns
    -------
    NextRuns
        With the runs as a `table`, the path of the `sheet`, and `notes` for the user.

    Examples
    --------
    >>> farina.api.next_sheet("studies/extraction.yaml", runs=4).table
    """
    if Path(study).suffix not in (".yaml", ".yml"):
        raise FarinaError(
            f"{study} is no study file. Name one in studies/, which 'farina run' or 'farina design' writes."
        )
    pin_vector_width()
    from farina.pipeline.next_sheet import propose_next

    jobs = open_study(Path(study))
    with jobs.project.locked(jobs.name):
        return propose_next(jobs, runs=runs, seed=seed, force=force)
