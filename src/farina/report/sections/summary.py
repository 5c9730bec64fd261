"""The first screen."""

from farina.report import findings
from farina.report.document import Blocks, Links, Points, Text, fraction, percent, table
from farina.report.results import Results, model_name


def summary(results: Results) -> Blocks:
    answers = {
        "How well is it predicted?": [findings.accuracy(results, output) for output in results.outputs],
        "Which setting should I run?": findings.recommendation(results),
        "Does a network beat regression?": findings.contests(results),
        "Which inputs matter?": findings.leading_inputs(results),
        "What should I be careful about?": findings.cautions(results),
    }
    for question, lines in answers.items():
        if lines:
            yield from (Text(question, "heading"), Points(lines))


def comparison_of_parts(parts: dict[str, Results]) -> Blocks:
    rows = []
    for results in parts.values():
        for output in results.outputs:
            rival, seen = (
                findings.best_regression(results, output),
                results.rows("metrics", output=output.name, model="selected")[-1],
            )
            rows.append(
                {
                    **results.held_out[output.name]["selected"],
                    "part": results.problem.roles.name,
                    "seen": seen.get("r2"),
                }
                | {"rival": model_name(rival, output), "theirs": results.error(output, rival)}
                | {"verdict": findings.verdict(results, output, "selected", rival).replace("tie", "within noise")}
            )
    yield Text(
        f"The study was run {len(parts)} times. Held-out figures tell how well new samples are predicted; those over"
        " all rows include rows that the model was trained on."
    )
    columns = {
        "part": "Part",
        "output": "Output",
        "n": "Held-out rows",
        "r2": ("Held-out R²", fraction),
        "seen": ("R², all rows", fraction),
        "rmse": "Held-out RMSE",
    }
    more = {
        "error_rate": ("Error rate", percent),
        "rival": "Best regression",
        "theirs": "Its error",
        "verdict": "Model against it",
    }
    yield table("The selected model of each part.", rows, columns | more)
    if advice := [
        f"{results.problem.roles.name}: {line}"
        for results in parts.values()
        for line in findings.recommendation(results)
    ]:
        yield from (Text("Which setting should I run?", "heading"), Points(advice))
    yield from (
        Text("What should I be careful about?", "heading"),
        Points(list(dict.fromkeys(line for r in parts.values() for line in findings.cautions(r)))),
    )
    yield from (
        Text("Each part's own report", "heading"),
        Links({r.problem.roles.name: f"{folder}/report.html" for folder, r in parts.items()}),
    )
