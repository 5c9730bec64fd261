"""What was found about the rows, each finding with a switch that undoes it."""

from collections.abc import Callable

from nicegui import html, ui

from farina.app.forms import Form
from farina.experiment.structure import Experiment
from farina.pipeline.table_view import Place
from farina.report.experiment_notes import cell_name
from farina.report.finding_labels import WITHOUT_DETAILS, finding_labels

MOST_ROWS = 8
Key = tuple[str, str | int]
"""A list among the form's answers, and the item that the switch puts into it."""


def odd_places(experiment: Experiment) -> dict[Place, str]:
    return {(experiment.file_row(cell), cell.column): cell.oddness.value for cell in experiment.odd_cells}


class FindingsPanel:
    """Switches stay once they are there, so that the keyboard keeps its place."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._switches: dict[Key, ui.checkbox] = {}
        with form.group("Found in your table", "ignore", "keep_rows", "exclude_rows") as self._group:
            self._list = html.div().classes("stack")
        self.show(None, has_model=False)

    def _listed(self, field: str) -> list[str | int]:
        return list(self._form.answers.get(field, []))

    def _switching(self, key: Key) -> Callable[[bool], None]:
        field, item = key

        def switch(is_on: bool) -> None:
            others = [own for own in self._listed(field) if own != item]
            self._form.answer(field, [*others, item] if is_on == (field == "exclude_rows") else others)

        return switch

    def _chosen_labels(self) -> dict[Key, str]:
        """Of what the user has switched, which the table then no longer shows."""
        labels: dict[Key, str] = {("ignore", name): WITHOUT_DETAILS[str(name)] for name in self._listed("ignore")}
        labels |= {("keep_rows", row): f"Set aside row {row}" for row in self._listed("keep_rows")}
        return labels | {("exclude_rows", row): f"Leave out row {row}" for row in self._listed("exclude_rows")}

    def _found_labels(self, experiment: Experiment, has_model: bool) -> dict[Key, str]:
        labels: dict[Key, str] = {}
        if has_model:
            labels |= {("ignore", name): label for name, label in finding_labels(experiment).items()}
        for cell in experiment.odd_cells[:MOST_ROWS]:
            row = experiment.file_row(cell)
            is_gross = cell.set_aside or row in self._listed("keep_rows")
            key, verb = (("keep_rows", row), "Set aside") if is_gross else (("exclude_rows", row), "Leave out")
            labels.setdefault(key, f"{verb} {cell_name(experiment, cell)}")
        return labels

    def show(self, experiment: Experiment | None, *, has_model: bool) -> None:
        found = self._found_labels(experiment, has_model) if experiment else {}
        labels = self._chosen_labels() | found
        for key, label in labels.items():
            if key not in self._switches:
                is_on = (key[1] in self._listed(key[0])) == (key[0] == "exclude_rows")
                switch = self._switching(key)
                with self._list:
                    self._switches[key] = ui.checkbox(label, value=is_on).props("dense")
                self._switches[key].on_value_change(lambda event, switch=switch: switch(event.value))
            elif key in found:
                self._switches[key].set_text(label)
        for key, checkbox in self._switches.items():
            checkbox.set_visibility(key in labels)
        self._group.set_visibility(bool(labels))
