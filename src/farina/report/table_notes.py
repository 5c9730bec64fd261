"""What was made of a table, in words for the console and the report. It loads nothing that draws."""

from farina.tables.problem import Problem, RowCounts


def row_notes(counts: RowCounts) -> list[str]:
    fates = {
        "have no measured output and are left out": counts.without_output,
        "lack inputs and are left out": counts.without_inputs,
        "lack an input, which is imputed by the mean of each fold's training rows": counts.imputed,
    }
    notes = [f"{count:,} of {counts.read:,} rows {fate}." for fate, count in fates.items() if count]
    if counts.excluded:
        notes.append(f"The study excludes {counts.excluded:,} row(s) by 'exclude_rows'.")
    return notes


def table_notes(problem: Problem) -> list[str]:
    return problem.reading_notes + row_notes(problem.counts)
