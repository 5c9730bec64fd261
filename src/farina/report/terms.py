"""The terms that a report uses, in plain words. A page lists those that it has, and links each to its meaning."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup, escape


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    spellings: str = ""
    """A regular expression, where the name is not the only one."""

    @property
    def anchor(self) -> str:
        return "term-" + re.sub(r"\W+", "-", self.name.lower())

    @property
    def pattern(self) -> str:
        """A word may start a sentence, but an abbreviation keeps its case."""
        spellings = self.spellings or re.escape(self.name)
        return f"(?i:{spellings})" if self.name[0].islower() else spellings


TERMS = [
    Term("accuracy factor", "The typical ratio between a fitted and a measured value. 1 is perfect."),
    Term("activation energy", "How steeply a rate rises with temperature, in Arrhenius' law."),
    Term("AICc", "Akaike's criterion for few points: the misfit, plus a price for each parameter. Lower is better."),
    Term("boosted trees", "Many small yes-or-no rules added up, which can follow a sudden step."),
    Term("effective diffusivity", "How fast water would have to diffuse to give the drying that was measured."),
    Term("moisture ratio", "The share of the removable water that is still there: 1 at the start, 0 at equilibrium."),
    Term("Q10", "The factor by which a rate rises over ten degrees Celsius."),
    Term("reduced χ²", "The squared misses, summed and divided by the points less the parameters. Lower is better."),
    Term("adequate precision", "The range of the fitted values over their average error. Above 4 is thought enough."),
    Term("adjusted R²", "R², lowered for the number of terms, so that a useless term does not raise it."),
    Term("alias", "An effect that the design cannot tell from another, so one estimate holds both.", "alias(?:es|ed)?"),
    Term("Bayesian regularization", "Training that keeps weights small, by as much as the data call for."),
    Term("blend of models", "A weighted mean of several models' predictions.", "is a blend"),
    Term("Bonferroni", "A stricter limit for p, which allows for the number of tests made."),
    Term("Box-Cox", "A search for the power λ of the response that fits best: 1 is no change, and 0 the logarithm."),
    Term("coded", "Rescaled so that a factor's center is 0, and its low and high levels are −1 and 1."),
    Term("committee", "Several networks whose predictions are averaged.", "committees?"),
    Term("Cook's distance", "How far the fit would move without one run. Near 1 or above, that run decides much."),
    Term("coverage", "The share of held-out measurements that lie inside their predicted interval."),
    Term(
        "cross-validation",
        "The rows are split into folds. Each fold is predicted in turn, by a model made from the others.",
        "cross-validat(?:ion|ed)|folds?",
    ),
    Term("CV", "The residual standard deviation, in percent of the mean."),
    Term(
        "desirability",
        "One weighted score for all goals, from 0 (a goal is at its worst) to 1 (each is at its best).",
    ),
    Term("df", "Degrees of freedom: how many independent pieces of information an estimate rests on."),
    Term("epoch", "One pass of a network's training over the training rows.", "epochs?"),
    Term("extra trees", "The mean of many decision trees with random splits."),
    Term("extrapolated", "Unlike any measured setting, so that the prediction is untested.", "extrapolat(?:ed|ion)"),
    Term(
        "F", "The variation that a term explains, over that of the noise. Near 1, it explains nothing.", "F(?= =)|^F$"
    ),
    Term("F1", "Precision and recall in one figure, their harmonic mean. 1 is perfect."),
    Term("Garson", "An input's share of the sizes of a network's weights."),
    Term("Gaussian process", "A smooth model that predicts a sample from the measured ones most like it."),
    Term("genetic search", "A search that keeps good candidates, and mixes and varies them over generations."),
    Term(
        "held-out",
        "Kept from the model while it was made, and then predicted. Only such rows show how it does on new samples.",
        "held[- ]out",
    ),
    Term("hidden units", "The nodes between a network's inputs and outputs. More can follow more complex shapes."),
    Term("HSD", "Tukey's honestly significant difference: the least gap between two means that counts."),
    Term("hypervolume", "How much of the goals' space the front covers. It grows as the search finds better settings."),
    Term("inner error", "Measured within the training rows, to choose among candidates.", "inner (?:error|RMSE)"),
    Term("interaction", "The effect of one factor depends on the level of another.", "interactions?"),
    Term("interval", "The range that holds the true value, or a new measurement, as often as stated.", "intervals?"),
    Term("jackknife", "Judging a figure's uncertainty by leaving out one sample at a time."),
    Term("kappa", "Agreement of predicted and measured classes beyond chance: 0 is chance, and 1 is perfect."),
    Term("knee", "The bend of the Pareto front, past which a small gain in one goal costs much in another."),
    Term("lack of fit", "A test of whether the model misses more than repeated runs differ. A small p says it does."),
    Term("least-squares means", "Means adjusted to what they would be with equal numbers in every group."),
    Term("Lenth's method", "Takes the noise from the small effects, where no run is repeated.", "Lenth's"),
    Term("leverage", "How strongly a run's setting pulls the fit towards its own result, from 0 to 1."),
    Term("log loss", "The penalty for giving the true class a low probability. Lower is better."),
    Term("LSD", "Fisher's least significant difference: the least gap between two means that counts."),
    Term("MAE", "Mean absolute error: the average size of an error, in the output's unit."),
    Term("mean square", "A sum of squares over its df.", "^mean square$"),
    Term("MSE", "Mean squared error, the square of the RMSE."),
    Term("NMSE", "The mean squared error over the variance of the measurements. 1 is no better than their mean."),
    Term("NSGA-II", "A genetic search for the settings that best meet several goals."),
    Term("Olden", "The summed products of the weights from an input to an output. The sign gives the direction."),
    Term(
        "p", "How often chance alone would give a difference this large. Below 0.05 is significant.", "p(?= [=<])|^p$"
    ),
    Term("Pareto front", "The settings at which no goal can improve unless another suffers.", "Pareto front|the front"),
    Term("Pearson's r", "The correlation: from −1 to 1, how closely two columns follow a line.", "Pearson's|^r$"),
    Term("PLS", "Partial least squares: regression on a few combinations of inputs that move together."),
    Term("precision", "Of the rows given a class, the share that truly have it.", "(?<=\\()precision|^precision$"),
    Term("predicted R²", "R² when each run is predicted by a fit to the others; PRESS sums those squared errors."),
    Term("priors per input", "Bayesian regularization for each input apart, so that useless ones fade out."),
    Term("pure error", "The variation between runs that repeat one setting."),
    Term("quadratic regression", "A least-squares fit with each input, its square, and the product of each pair."),
    Term("recall", "Of the rows that truly have a class, the share that are given it."),
    Term("refit", "The same model, fitted again to another share of the rows.", "refits?"),
    Term("residual", "A measurement less its fitted or predicted value.", "residuals?"),
    Term("response surface", "A polynomial in the factors, fitted by least squares.", "response surfaces?"),
    Term("RMSE", "Root mean square error: the typical size of a prediction's error, in the output's unit."),
    Term("R²", "The share of an output's variation that is predicted. 1 is perfect; 0 is no better than the mean."),
    Term("SD", "Standard deviation: the typical distance of a value from the mean."),
    Term("SE", "Standard error: the typical distance of an estimate from the true value."),
    Term(
        "selected model",
        "The model that the search chose, which makes the predictions here. It may blend several kinds.",
    ),
    Term("single network", "The best neural network on its own, small enough to print as equations."),
    Term("SNV", "Standard normal variate: each spectrum less its own mean, over its own SD, to remove scatter."),
    Term(
        "Sobol index", "The share of the prediction's variation that is due to an input.", "Sobol(?: ind(?:ex|ices))?"
    ),
    Term("sparse polynomial", "A polynomial with only the terms that the data support.", "sparse polynomials?"),
    Term("stationary point", "Where a response surface is level: its top, its bottom, or a saddle."),
    Term("studentized", "Divided by its own standard error. Externally means that the run is left out of that error."),
    Term("sum of squares", "The part of the variation that belongs to a source.", "sums? of squares"),
    Term("sweep", "Training each of a list of network designs, to keep the best."),
    Term("tanh", "The S-shaped function by which a network's unit bends its input."),
    Term("topology", "How many hidden layers a network has, and how many units each.", "topolog(?:y|ies)"),
    Term("validation loss", "The error on rows that are set apart to stop training and to choose among networks."),
    Term("VIF", "Variance inflation: how many times less certain a coefficient is for being tied to the others."),
]
_LONGEST_FIRST = sorted(TERMS, key=lambda term: -len(term.name))  # 'adjusted R²' before 'R²'
_ANY = re.compile(r"(?<![\w-])(?:" + "|".join(f"({term.pattern})" for term in _LONGEST_FIRST) + r")(?!\w)")


def _term(match: re.Match[str]) -> Term:
    assert match.lastindex
    return _LONGEST_FIRST[match.lastindex - 1]


def terms_in(texts: Iterable[str]) -> list[Term]:
    """In alphabetical order, with the terms that their meanings use."""
    found: set[Term] = set()
    unread = set(texts)
    while unread:
        fresh = {_term(match) for text in unread for match in _ANY.finditer(text)} - found
        found |= fresh
        unread = {term.meaning for term in fresh}
    return sorted(found, key=lambda term: term.name.lower())


class Explainer:
    """Makes HTML of text, in which the first use of each term links to its meaning."""

    def __init__(self) -> None:
        self._seen: set[Term] = set()

    def start_again(self, *, is_plain: bool) -> str:
        """For a new section, at which a reader may begin. Text that gets pasted into a paper `is_plain`."""
        self._seen = set(TERMS) if is_plain else set()
        return ""

    def __call__(self, text: str) -> Markup:
        html = Markup()
        done = 0
        for match in _ANY.finditer(text):
            term = _term(match)
            if term not in self._seen:
                self._seen.add(term)
                link = Markup('<a class="term" href="#{}" title="{}">{}</a>').format(
                    term.anchor, term.meaning, match[0]
                )
                html += escape(text[done : match.start()]) + link
                done = match.end()
        return html + escape(text[done:])
