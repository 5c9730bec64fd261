"""Read the table and check it against the study."""

from farina.pipeline.workspace import Workspace
from farina.tables.reading import read_sheet
from farina.tables.validation import validate


def main(work: Workspace) -> None:
    sheet = read_sheet(work.project_folder / work.settings.table, work.settings)
    for folder, problem in validate(work.settings, sheet).items():
        work.part(folder).give(problem)
