"""The table, and the statistics that need no model."""

from functools import partial

from farina.report.document import Blocks, Figure, Folded, Points, Text, fraction, number, p_value, setting, table
from farina.report.figures import data as figures
from farina.report.results import Results

ANOVA = {
    "source": "Source",
    "df": "df",
    "sum_of_squares": "Sum of squares",
    "mean_square": "Mean square",
    "f": "F",
    "p": ("p", p_value),
}


def equation(terms: list[tuple[float, str]], digits: int = 5) -> str:
    text = " ".join(
        f"{'−' if value < 0 else '+'} {number(abs(value), digits)}{f' {name}' if name else ''}" for value, name in terms
    )
    return text.removeprefix("+ ")


def data(results: Results) -> Blocks:
    roles, study = results.problem.roles, results.study
    yield Text(f"{len(roles.rows):,} {'simulated ' * study.is_simulated}rows of {study.table}.")
    yield Points([*roles.notes[:30], *(f"{name} = {formula}" for name, formula in study.derived.items())])
    rows = [row | {"missing": row["missing"] or None} for row in results.rows("summary")]
    columns = {
        "column": "Column",
        "role": "Role",
        "unit": "Unit",
        "n": "Rows",
        "missing": "Missing",
        "levels": "Categories",
    }
    summary = table(
        "The columns in use.",
        rows,
        columns
        | {key: (name, setting) for key, name in (("min", "Min"), ("mean", "Mean"), ("max", "Max"), ("sd", "SD"))},
    )
    yield Folded(f"The {len(rows):,} columns", [summary]) if len(rows) > 30 else summary
    if results.rows("correlations"):
        caption = (
            f"Correlations of numeric inputs with outputs (* p < 0.05, ** p < 0.01); at most the {figures.MAX_INPUTS}"
            " strongest inputs."
        )
        yield Figure("correlations", caption, partial(figures.correlations, results))


def statistics(results: Results) -> Blocks:
    if trends := results.rows("trends"):
        powers = ["", "x", "x²", "x³", "x⁴", "x⁵", "x⁶"]
        rows = [
            row | {"equation": equation([(row[f"c{k}"], name) for k, name in enumerate(powers) if f"c{k}" in row])}
            for row in trends
        ]
        fit = {
            "r2": ("R²", fraction),
            "adjusted_r2": ("Adjusted R²", fraction),
            "accuracy_factor": ("Accuracy factor", fraction),
        }
        yield table(
            "Least-squares trends, over all rows.",
            rows,
            {"y": "y", "x": "x", "level": trends[0]["by"] or "Level", "equation": "y =", **fit},
        )
        for count, trend in enumerate(results.study.trends, 1):
            caption = (
                f"{'Lines' if trend.degree == 1 else f'Polynomials of degree {trend.degree}'} in {trend.x}."
                + " Bars are standard deviations." * bool(trend.sd)
            )
            yield Figure(f"trend_{count}", caption, partial(figures.trend, results, trend))
    for count, by in enumerate(dict.fromkeys(row["by"] for row in results.rows("group_means")), 1):
        means = results.rows("group_means", by=by)
        test = {"lsd": "Fisher's LSD", "tukey": "Tukey's test"}[means[0]["test"]]
        caption = f"Means ± standard error by {by}. Those that share a letter do not differ by {test}."
        levels, cells = list(dict.fromkeys(row["level"] for row in means)), dict[str, dict[str, object]]()
        for row in means:
            cell = f"{number(row['mean'], 4)} ± {number(row['se'], 2)} {row['letters']}".replace(" ", "\u00a0")
            cells.setdefault(row["column"], dict(row))[f"level {row['level']}"] = cell
        spread = {"cv_percent": "CV %", "least_difference": "LSD" if means[0]["test"] == "lsd" else "HSD"}
        if len(levels) <= 8:
            yield table(
                caption,
                list(cells.values()),
                {"column": "Column", **{f"level {level}": level for level in levels}, **spread},
            )
        else:
            yield table(
                caption,
                means,
                {
                    "column": "Column",
                    "level": by,
                    "n": "Rows",
                    "mean": ("Mean", setting),
                    "se": "SE",
                    "letters": "Letters",
                    **spread,
                },
            )
        if len(levels) <= 20:
            yield Figure(f"group_means_{count}", caption, partial(figures.group_means, results, by))
        yield Folded(
            f"Analysis of variance by {by}",
            [table(f"Analysis of variance by {by}.", results.rows("anova", by=by), {"column": "Column", **ANOVA})],
        )
