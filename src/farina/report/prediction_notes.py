"""What `farina predict` says about its predictions. It loads nothing that draws."""

from farina.analysis.monitoring import ClassCheck, NumberCheck, PredictedSheet
from farina.errors import listing
from farina.models.model import Model
from farina.report.numbers import number, with_unit
from farina.tables.names import find_name
from farina.tables.reading import Sheet

MOST_UNREADABLE = 5
FAILING_CHANCE = 0.01


def _number_check(check: NumberCheck) -> str:
    metrics = check.metrics
    figures = {"bias": metrics.bias, "RMSEP": metrics.rmse, "SEP": metrics.sep, "slope": metrics.slope}
    parts = [f"{label} {value:.3g}" for label, value in figures.items() if value is not None]
    if check.coverage is not None:
        parts.append(f"interval coverage {check.coverage:.0%}")
        parts.append(f"outlying rows: {listing(check.outlying_rows) or 'none'}")
    return f"{check.output.name}, {metrics.n} measured rows: {', '.join(parts)}"


def _class_check(check: ClassCheck) -> str:
    wrong = check.misclassified_rows
    return (
        f"{check.output.name}, {check.measured_rows} measured rows: error rate {len(wrong) / check.measured_rows:.1%},"
        f" misclassified rows: {listing(wrong) or 'none'}"
    )


def holding_up(check: NumberCheck | ClassCheck, level: float) -> str:
    """The check in plain words. The model fails it if so few would lie inside good intervals under 1% of the time."""
    if isinstance(check, ClassCheck):
        right = check.measured_rows - len(check.misclassified_rows)
        return f"{check.output.name} is right in {right:,} of {check.measured_rows:,} measured rows."
    metrics = check.metrics
    line = (
        f"{check.output.name} is off by about {with_unit(metrics.rmse, check.output)} (RMSE) in {metrics.n:,} measured"
        f" rows, and {'too high' if metrics.bias > 0 else 'too low'} by {number(abs(metrics.bias))} on average."
    )
    if check.coverage is None:
        return line
    from scipy.special import bdtr

    is_too_few = bdtr(round(check.coverage * metrics.n), metrics.n, level) < FAILING_CHANCE
    verdict = "The model does not hold for these samples" if is_too_few else "That is as the model expects, or better"
    return f"{line} {check.coverage:.0%} lie inside their {level:.0%} intervals. {verdict}."


def _column_notes(model: Model, sheet: Sheet) -> list[str]:
    notes = []
    for column in model.encoding.given:
        cells = sheet.find(column.name)
        if find_name(column.name, [cells.name]) is None:
            notes.append(f"'{cells.name}' is taken for the model's '{column.name}'.")
        remarks = cells.labels(column.levels).notes if column.levels else cells.values.notes
        notes += [f"In '{cells.name}', {remark}." for remark in remarks]
    for output in model.outputs:
        name = find_name(output.name, list(sheet.columns))
        if name and sheet.columns[name].as_fractions:
            notes.append(f"The model predicts '{name}' as a fraction, in which 5% is 0.05.")
    return notes


def prediction_notes(model: Model, sheet: Sheet, predicted: PredictedSheet) -> list[str]:
    """What the owner of `sheet` should know about its predictions."""
    notes = sheet.notes[1:]
    if model.simulated:
        notes.append("This model was fitted to simulated data.")
    notes += _column_notes(model, predicted.sheet)
    fates = {
        "lack an input, or give a formula no value, and have no prediction": predicted.unpredictable_rows,
        "lack an input, which was imputed as in training": predicted.imputed_rows,
        "lie outside the training data, where the intervals do not hold": predicted.extrapolated_rows,
    }
    notes += [f"Row(s) {listing(rows)} {fate}." for fate, rows in fates.items() if len(rows)]
    for check in predicted.checks:
        notes.append(_number_check(check) if isinstance(check, NumberCheck) else _class_check(check))
    unreadable = predicted.unreadable_measurements[:MOST_UNREADABLE]
    return notes + [f"Left out of that check: {problem}" for problem in unreadable]
