"""What `farina check` shows of a study: its table as the study reads it, and what a run would find there."""

from pathlib import Path

from farina.errors import FarinaError
from farina.experiment.structure import experiment_of
from farina.pipeline.originals import current_sheet
from farina.pipeline.project import Project
from farina.report.experiment_notes import experiment_notes, odd_cell_notes
from farina.report.table_notes import row_notes
from farina.study import Study
from farina.tables.reading import Sheet, read_sheet
from farina.tables.validation import validate


def sheet_of_study(file: Path, study: Study) -> Sheet:
    """The table that its owner edits, which the next run takes over."""
    return read_sheet(current_sheet(Project.around(file), study.table), study)


def findings_of_study(study: Study, sheet: Sheet) -> list[str]:
    """A table can be read well and still not suit the study."""
    try:
        experiment = experiment_of(validate(study, sheet)[""], study)
    except FarinaError as refusal:
        return [f"'farina run' would stop here. {refusal}"]
    found = experiment_notes(experiment) if study.fit_model else odd_cell_notes(experiment)
    return [*row_notes(experiment.problem.counts), *found]
