"""The answers on a report's first screen, in plain words."""

from typing import Any

from farina.report.document import fraction, joined, number, p_value, percent, setting
from farina.report.results import Results, model_name
from farina.search.evaluation import REGRESSIONS
from farina.tables.names import find_name
from farina.tables.samples import Column

SIGNIFICANT = 0.05
_QUALITIES = {0.95: "very well", 0.8: "well", 0.4: "roughly", 0.0: "poorly"}  # by R²


def with_unit(value: Any, column: Column, digits: int = 3) -> str:
    return f"{number(value, digits)} {column.unit}".strip()


def accuracy(results: Results, output: Column) -> str:
    metrics = results.held_out[output.name]["selected"]
    if output.levels:
        guess = percent(1 - results.error(output, "mean"))
        return (
            f"{output.name}: {percent(metrics['accuracy'])} of held-out rows are classified correctly (the commonest"
            f" class: {guess})."
        )
    r2 = metrics["r2"]
    quality = "no better than by its mean"
    if r2 is not None and not results.is_uninformative(output):
        quality = next(words for least, words in _QUALITIES.items() if r2 > least)
    return (
        f"{output.name} is predicted {quality}: held-out R² {fraction(r2) or 'undefined'}, RMSE"
        f" {with_unit(metrics['rmse'], output)}."
    )


def best_regression(results: Results, output: Column) -> str:
    return min(
        (name for name in REGRESSIONS if name in results.held_out[output.name]),
        key=lambda name: results.error(output, name),
    )


def verdict(results: Results, output: Column, model: str, against: str) -> str:
    """'better', 'worse' or 'tie'."""
    p = results.p(output, model, against)
    if (
        p is None
        or p >= SIGNIFICANT
        or abs(results.error(output, model) - results.error(output, against)) < 1e-6 * results.error(output, "mean")
    ):
        return "tie"
    return "better" if results.error(output, model) < results.error(output, against) else "worse"


def contest(results: Results, output: Column) -> str:
    rival = best_regression(results, output)
    ours, theirs = results.error(output, "network"), results.error(output, rival)
    show, measure = (percent, "error rate") if output.levels else (number, "RMSE")
    p = p_value(results.p(output, "network", rival))
    outcome = "equals" if ours == theirs else "beats" if ours < theirs else "loses to"
    certainty = "within the noise" if verdict(results, output, "network", rival) == "tie" else "by more than the noise"
    detail = f"{measure} {show(ours)} against {show(theirs)}" + f", p {'' if p.startswith('<') else '= '}{p}" * bool(p)
    return f"{output.name}: the single network {outcome} {model_name(rival, output)}, {certainty} ({detail})."


def contests(results: Results) -> list[str]:
    if len(results.outputs) <= 2:
        return [contest(results, output) for output in results.outputs]
    groups: dict[str, list[str]] = {}
    for output in results.outputs:
        rival = best_regression(results, output)
        clear = verdict(results, output, "network", rival) != "tie"
        outcome = "beats" if results.error(output, "network") < results.error(output, rival) else "loses to"
        phrase = f"{outcome} the best regression, {'by more than' if clear else 'within'} the noise,"
        groups.setdefault(phrase, []).append(output.name)
    return [f"The single network {phrase} for {joined(names)}." for phrase, names in sorted(groups.items())]


def leading_inputs(results: Results) -> list[str]:
    def leaders(rows: list[dict[str, Any]], key: str, least: float = 0.2) -> str:
        ranked = sorted(rows, key=lambda row: -row[key])
        names = [row["input"] for row in ranked[:3] if row[key] > least * ranked[0][key]]
        return f"{names[0]}, then {joined(names[1:])}" if len(names) > 1 else joined(names) or "none"

    informative = [output for output in results.outputs if not results.is_uninformative(output)]
    if len(results.problem.roles.encoding.given) < 2 or not informative:
        return []
    if len(informative) > 5:
        return [f"Over all outputs: {leaders(results.rows('sensitivity_overall'), 'share')}."]
    method = (
        "sobol_total"
        if results.rows("sensitivity", method="sobol_total") and not results.rows("correlated_inputs")
        else "about_mean"
    )
    found: dict[str, list[str]] = {}
    for output in informative:
        rows = results.rows("sensitivity", output=output.name, method=method)
        found.setdefault(leaders(rows, "value", 0.05 if method == "sobol_total" else 0.2), []).append(output.name)
    return [f"For {joined(names)}: {text}." for text, names in found.items()]


def goal_outputs(results: Results) -> list[Column]:
    names = [output.name for output in results.outputs]
    wanted = {find_name(name, names) for name in results.study.goals}
    return [output for output in results.outputs if output.name in wanted]


def recommendation(results: Results) -> list[str]:
    if not results.study.goals:
        return []
    goals, choice = goal_outputs(results), results.rows("choices")[0]
    where = ", ".join(
        f"{c.name} = {setting(choice[c.name])} {c.unit if not c.name.endswith(')') else ''}".strip()
        for c in results.problem.roles.encoding.given[:20]
    )
    expected = "; ".join(
        f"{o.name} = {with_unit(choice[f'{o.name}_predicted'], o)} ({number(choice[f'{o.name}_lower'])} to"
        f" {number(choice[f'{o.name}_upper'])})"
        for o in goals
    )
    weak = [output.name for output in goals if results.is_uninformative(output)]
    lines = [f"Do not rely on this setting for {joined(weak)}: there the model is no better than the mean."] * bool(
        weak
    )
    if failures := [row["failure"] for row in results.rows("failed_limits")]:
        return [*lines, f"No setting meets the limits. At the nearest miss ({where}), {joined(failures)}."]
    return [
        *lines,
        f"Run {where}.",
        (
            f"Expect {expected}. These {results.study.interval:.0%} intervals are optimistic at a searched optimum;"
            " confirm it by a run."
        ),
    ]


def cautions(results: Results) -> list[str]:
    lines = [note for note in results.problem.roles.notes if " rows " in note and note[0].isdigit()]
    if results.fitted:
        lines += results.fitted.splits.notes
    if weak := [output.name for output in results.outputs if results.is_uninformative(output)]:
        lines.append(f"The model of {joined(weak)} is no better than the mean, so its ranking of inputs means little.")
    for output in results.outputs:
        rival = best_regression(results, output)
        if verdict(results, output, "selected", rival) == "worse":
            lines.append(f"For {output.name}, {model_name(rival, output)} predicts better than the selected model.")
    if correlated := [row["input"] for row in results.rows("correlated_inputs")]:
        lines.append(f"{joined(correlated, 5)} move together with other inputs, so their ranking is unreliable.")
    judged = min(models["selected"]["n"] for models in results.held_out.values())
    if judged < 30:
        lines.append(f"Only {judged} held-out rows judge the model, so the error figures are themselves uncertain.")
    if rare := [row["class"] for row in results.rows("recall") if row["rows"] < 5]:
        lines.append(f"Fewer than five held-out rows judge the class{'es' * (len(rare) > 1)} {joined(rare, 5)}.")
    if dropped := [row["feature"] for row in results.rows("scaling") if "divisor" not in row]:
        lines.append(f"Constant in the training rows, and therefore dropped: {joined(dropped)}.")
    if results.study.network:
        lines.append(
            "The network was typed in, not trained here. Rows that its authors trained on are not truly held out."
        )
    return [*lines, "Predictions hold only near the measured settings; others are marked as extrapolated."]


def summary_text(whole: Results, parts: dict[str, Results]) -> str:
    """For the terminal and the index page: a title, then a line per finding."""
    lines = []
    for results in parts.values() or [whole]:
        prefix = f"{results.problem.roles.name}: " * bool(parts)
        lines += [
            prefix + line
            for line in [*(accuracy(results, output) for output in results.outputs), *recommendation(results)]
        ]
    title = whole.title + " (simulated data)" * whole.study.is_simulated
    return "".join(f"{line}\n" for line in [title, *(f"  {line}" for line in lines)])
