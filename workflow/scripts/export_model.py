"""The model as Python, MATLAB, a workbook and equations."""

from farina.exports import export_model
from farina.pipeline.workspace import Workspace
from farina.search.selection import Selections
from farina.tables.problem import Problem


def main(work: Workspace) -> None:
    for part in work.parts:
        final = part.read(Selections).final
        exports = export_model(final.model, final.network, part.read(Problem).samples.given)
        part.publish_all(exports.files)
        part.give(exports.calculator)
