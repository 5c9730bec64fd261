"""Columns that only restate an output, alone or together. A model would read the answer off them."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from farina.experiment.formulas import Mean, Product, Rounded, Sum, allowed_typos, find_formulas, is_rounding
from farina.experiment.role_columns import FEWEST_ROWS, Candidate, are_one_to_one
from farina.experiment.role_findings import LeftOut, Reason
from farina.experiment.set_factors import looks_set, rounding_errors
from farina.records import Floats

Restatement = dict[str, LeftOut]
"""Columns that restate an output between them, and so are left out together or not at all."""

_MOST_COLUMNS = 40
_MOST_OUTPUTS_SEARCHED = 10
_LEAST_FILLED = 0.8
_FEWEST_VALUES = 5
_MOST_ROUNDING = 0.03  # of the standard deviation; with coarser numbers, a fitted line proves nothing
_FITTING_SLACK = 1.5
_MOST_DISAGREEMENT = 1.0  # between replicates, in standard deviations of the output
_MOST_BIAS = 4.0  # between replicates, in standard errors
_REPLICATE_MARK = re.compile(
    r"(?<![0-9])(rep ?|r)?[1-9](?![0-9])|(?<= )[abc]$"
    r"|\b(i{1,3}|rep|replicate|wdh|mean|average|avg|median|mittel(wert)?|mw|moyenne|media|promedio)\b"
)
_SAYS_NOTHING = re.compile(r"[^y]|col(umn)?|var(iable)?|feature|factor|unnamed|spalte")
_TRANSFORMS: tuple[Callable[[Floats], Floats], ...] = (
    np.positive,
    np.log,
    np.log1p,
    np.sqrt,
    np.square,
    np.reciprocal,
    lambda percent: percent / (100 - percent),  # from a wet to a dry basis
    lambda share: share / (1 - share),
)


def restatements(output: Candidate, columns: list[Candidate], outputs: list[Candidate]) -> Iterator[Restatement]:
    """Those of `columns` that restate `output`, the simplest first. A factor that was set never does."""
    if output.is_label:
        for column in columns:
            if are_one_to_one(column, output):
                yield {column.name: LeftOut(Reason.COPY, (output.name,))}
        return
    if len(output.levels) < _FEWEST_VALUES:
        return
    related = _most_related(columns, output)
    measured = [column for column in related if not looks_set(column)]
    for column in measured:
        if is_copy(column, output):
            yield {column.name: LeftOut(Reason.COPY, (output.name,))}
    if measured and output in outputs[:_MOST_OUTPUTS_SEARCHED]:
        other_outputs = [other for other in outputs if other is not output]
        terms = related + _most_related(other_outputs, output)[:_MOST_OUTPUTS_SEARCHED]
        for reason, used in _formulas(terms, output):
            yield {column.name: _as_term(column, reason, used, output) for column in used if column in measured}
    for column in measured:
        if _is_replicate(column, output):
            yield {column.name: LeftOut(Reason.REPLICATE_OF_OUTPUT, (output.name,))}


def _most_related(columns: list[Candidate], output: Candidate) -> list[Candidate]:
    numeric = [column for column in columns if not column.is_label and column.varies]
    if len(numeric) > _MOST_COLUMNS:
        numeric.sort(key=lambda column: -abs(_correlation(column, output)))
    return numeric[:_MOST_COLUMNS]


def _correlation(first: Candidate, second: Candidate) -> float:
    both = ~np.isnan(first.sample + second.sample)
    if both.sum() < FEWEST_ROWS:
        return 0.0
    x = first.sample[both] - first.sample[both].mean()
    y = second.sample[both] - second.sample[both].mean()
    scale = np.linalg.norm(x) * np.linalg.norm(y)
    return float(x @ y / scale) if scale > 0 else 0.0


def _rounded(column: Candidate) -> Rounded:
    return Rounded(column.sample, rounding_errors(column.sample))


def is_copy(column: Candidate, original: Candidate) -> bool:
    """Whether either is the other in different units, or a simple transform of it, up to the rounding of both."""
    both = ~np.isnan(column.sample + original.sample)
    if both.sum() < FEWEST_ROWS:
        return False
    x = _rounded(column)[both]
    y = _rounded(original)[both]
    if not _keeps_order(x.values, y.values):
        return False
    for transform in _TRANSFORMS:
        if _is_line(_transformed(x, transform), y) or _is_line(x, _transformed(y, transform)):
            return True
    return False


def _keeps_order(x: Floats, y: Floats) -> bool:
    """Roughly, and either way round: a quick way to pass over most columns."""
    agreement = np.mean((x > np.median(x)) == (y > np.median(y)))
    return bool(abs(agreement - 0.5) > 0.25)


def _transformed(numbers: Rounded, transform: Callable[[Floats], Floats]) -> Rounded:
    with np.errstate(all="ignore"):
        spans = transform(numbers.values + numbers.errors) - transform(numbers.values - numbers.errors)
        return Rounded(transform(numbers.values), np.abs(spans) / 2)


def _is_line(x: Rounded, y: Rounded) -> bool:
    if not np.isfinite([x.values, x.errors, y.values, y.errors]).all():
        return False
    if x.errors.mean() >= _MOST_ROUNDING * x.values.std() or y.errors.mean() >= _MOST_ROUNDING * y.values.std():
        return False
    errors = y.errors + x.errors * y.values.std() / x.values.std()
    if errors.min() <= 0:
        return False
    misses, _ = _fit_line(x.values, y.values, 1 / errors)
    # Once more, without the rows that may be typos.
    weights = 1 / errors
    worst_first = np.argsort(-np.abs(misses) / errors)
    weights[worst_first[: allowed_typos(len(misses))]] = 0
    misses, slope = _fit_line(x.values, y.values, weights)
    return slope != 0 and is_rounding(misses, y.errors, abs(slope) * x.errors[:, None], _FITTING_SLACK)


def _fit_line(x: Floats, y: Floats, weights: Floats) -> tuple[Floats, float]:
    """The residuals and the slope."""
    matrix = np.column_stack([np.ones(len(x)), (x - x.mean()) / x.std()])
    coefficients = np.linalg.lstsq(matrix * weights[:, None], y * weights)[0]
    return y - matrix @ coefficients, float(coefficients[1] / x.std())


def _formulas(columns: list[Candidate], output: Candidate) -> Iterator[tuple[Reason, list[Candidate]]]:
    """Each sum, mean or product of columns that gives the output."""
    is_measured = ~np.isnan(output.sample)
    if is_measured.sum() < FEWEST_ROWS:
        return
    filled = [column for column in columns if np.mean(~np.isnan(column.sample[is_measured])) >= _LEAST_FILLED]
    if not filled:
        return
    values = np.column_stack([column.sample for column in filled])
    errors = np.column_stack([rounding_errors(column.sample) for column in filled])
    complete = is_measured & ~np.isnan(values).any(axis=1)
    if complete.sum() < FEWEST_ROWS:
        return
    terms = Rounded(values, errors)[complete]
    result = _rounded(output)[complete]
    for reason, kind in ((Reason.TERM_OF_SUM, Sum()), (Reason.TERM_OF_MEAN, Mean())):
        for used in find_formulas(kind, terms, result):
            yield reason, [filled[k] for k in used]
    positive = np.flatnonzero((terms.values > terms.errors).all(axis=0))
    if len(positive) and (result.values > result.errors).all():
        for used in find_formulas(Product(), terms[:, positive].log10(), result.log10()):
            yield Reason.TERM_OF_PRODUCT, [filled[k] for k in positive[used]]


def _as_term(column: Candidate, reason: Reason, used: list[Candidate], output: Candidate) -> LeftOut:
    if len(used) == 1:
        return LeftOut(Reason.COPY, (output.name,))
    return LeftOut(reason, (output.name, *(other.name for other in used if other is not column)))


def _stem(column: Candidate) -> str:
    return " ".join(_REPLICATE_MARK.sub("", column.words).split())


def _is_replicate(column: Candidate, output: Candidate) -> bool:
    """As yield_2 is of yield_1: the same name but for a mark, and the same values but for noise."""
    if _stem(column) != _stem(output) or _SAYS_NOTHING.fullmatch(_stem(output)):
        return False
    both = ~np.isnan(column.sample + output.sample)
    if both.sum() < _FEWEST_VALUES:
        return False
    differences = column.sample[both] - output.sample[both]
    if differences.std() > _MOST_DISAGREEMENT * output.sample[both].std():
        return False
    # A weight before and a weight after differ in one direction.
    return bool(abs(differences.mean()) <= _MOST_BIAS * differences.std() / np.sqrt(len(differences)))
