"""The findings that can be undone, each as the label of a switch."""

from farina.experiment.structure import Experiment
from farina.experiment.units import UnitKind
from farina.report.experiment_notes import assumed_bounds
from farina.report.numbers import joined

WITHOUT_DETAILS = {
    "replicates": "Hold out replicates of one sample together",
    "series": "Hold out each curve whole",
    "mixture": "Treat inputs with a constant sum as a mixture",
    "bounds": "Keep predictions within what is possible",
    "whole_numbers": "Recommend whole numbers for what is counted",
}


def finding_labels(experiment: Experiment) -> dict[str, str]:
    """Of what was found, by the setting under `detect` that undoes it."""
    units = experiment.units
    rows = len(units.of_row)
    labels = {}
    if units.kind is UnitKind.REPLICATES:
        labels["replicates"] = f"The {rows:,} rows are replicates of {units.count:,} samples. Hold each out whole"
    if units.kind is UnitKind.SERIES:
        labels["series"] = f"The rows form {units.count:,} curves along {units.column}. Hold each out whole"
    if mixture := experiment.mixture:
        labels["mixture"] = f"{joined(mixture.components)} add up to {mixture.total:g}. Treat them as a mixture"
    table = experiment.problem.table
    bounds = {output.name: assumed_bounds(table.column(output.name), output) for output in experiment.screening.outputs}
    if bounded := [f"{name} {words}" for name, words in bounds.items() if words]:
        labels["bounds"] = f"Never predict {joined(bounded, 3)}"
    if experiment.whole_numbers:
        labels["whole_numbers"] = f"Recommend only whole numbers for {joined(experiment.whole_numbers)}"
    return labels
