"""The model as Python, MATLAB, a workbook and equations."""

from farina.experiment.structure import Experiment
from farina.exports import export_model
from farina.pipeline.workspace import Workspace
from farina.search.selection import Selections


def main(work: Workspace) -> None:
    for part in work.parts:
        final = part.read(Selections).final
        exports = export_model(final.model, final.network, part.read(Experiment).sound_samples.given)
        part.publish_all(exports.files)
        part.give(exports.profiler)
