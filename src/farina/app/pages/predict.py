"""New samples, predicted by a study's model."""

import io
from functools import partial
from pathlib import Path

from nicegui import background_tasks, html, ui

from farina import api
from farina.analysis.monitoring import NumberCheck, PredictedSheet
from farina.app.files import offered
from farina.app.pages.table import loose_table
from farina.app.table_panel import MOST_COLUMNS, MOST_ROWS, TablePanel, grid
from farina.app.widgets import Command, Complaint, address, button, card, frame, hint, missing, points
from farina.app.working import in_background
from farina.pipeline.command_line import command_text, options_of_reading
from farina.report.numbers import setting
from farina.report.prediction_notes import holding_up
from farina.tables.describing import print_frame, printable

MOST_DRAWN_POINTS = 2000
MOST_DRAWN_OUTPUTS = 6


def _download(predicted: PredictedSheet, table: Path) -> None:
    text = io.StringIO()
    print_frame(predicted.table, text)
    ui.download.content(text.getvalue().encode("utf-8-sig"), f"{table.stem}_predicted.csv", "text/csv")


def _parity(check: NumberCheck) -> None:
    pairs = list(zip(check.measured.tolist(), check.predicted.tolist(), strict=True))[:MOST_DRAWN_POINTS]
    ends = [[end, end] for end in (min(map(min, pairs)), max(map(max, pairs)))]
    axis = {"type": "value", "scale": True, "nameLocation": "middle", "splitLine": {"show": False}}
    # The chart is narrow. Few ticks, with room around each label, keep long numbers apart.
    axis["splitNumber"] = 3
    spaced = {"axisLabel": {"hideOverlap": True, "padding": [0, 6]}}
    options = {
        "animation": False,
        "grid": {"top": 12, "right": 16, "bottom": 44, "left": 60},
        "xAxis": axis | spaced | {"name": f"Measured {check.output.label}", "nameGap": 28},
        "yAxis": axis | {"name": "Predicted", "nameGap": 44},
        "series": [
            {"type": "line", "data": ends, "showSymbol": False, "lineStyle": {"color": "#999", "width": 1}},
            {"type": "scatter", "data": pairs, "symbolSize": 7, "color": "#0072B2"},
        ],
    }
    ui.echart(options).classes("parity").props('role=img aria-label="Predicted against measured values"')


def _show_rows(predicted: PredictedSheet) -> None:
    """The added columns come last, so of a wide table the last are shown."""
    frame = predicted.table.iloc[:MOST_ROWS, -MOST_COLUMNS:]
    columns = [list(map(setting, printable(column))) for _, column in frame.items()]
    rows = dict(zip(predicted.sheet.file_rows.tolist(), map(list, zip(*columns, strict=True)), strict=False))
    grid(list(frame.columns), [], rows)
    if frame.shape != predicted.table.shape:
        hint("A part is shown. The download has it all.")


class _Page:
    def __init__(self, model: Path, table: Path) -> None:
        self._model = model
        html.h1(f"Predictions for {table.name}")
        ui.link(f"Back to {model.parts[1]}", address("/study", name=model.parts[1], tab="predict"))
        self._results = html.div().classes("stack")
        with card("Your table, as Farina reads it"):
            self._panel = TablePanel(table, lambda: background_tasks.create_lazy(self._predict(), name=str(id(self))))

    async def _predict(self) -> None:
        table = self._panel.table
        reading = self._panel.reading
        outcome = await in_background(partial(api.predict_file, self._model, table, reading))
        self._results.clear()
        with self._results:
            if outcome.value is None:
                Complaint(outcome.failure if self._panel.view else None)
                return
            predicted, notes = outcome.value
            if predicted.checks:
                with card("How the model holds up"):
                    points([holding_up(check, predicted.level) for check in predicted.checks])
                    numbers = [check for check in predicted.checks if isinstance(check, NumberCheck)]
                    with html.div().classes("side-by-side"):
                        for check in numbers[:MOST_DRAWN_OUTPUTS]:
                            _parity(check)
            with card("Predictions"):
                _show_rows(predicted)
                points(notes)
                button("Download them", partial(_download, predicted, table), is_main=True)
                Command(command_text("predict", self._model.as_posix(), table.name, *options_of_reading(reading)))


def page(model: str = "", file: str = "") -> None:
    model_file = offered(model)
    table = loose_table(file)
    if model_file is None or model_file.name != "model.json" or len(model_file.parts) < 3 or table is None:
        missing(f"model '{model}' or no table '{file}'")
        return
    with frame("Predictions"):
        _Page(model_file, table)
