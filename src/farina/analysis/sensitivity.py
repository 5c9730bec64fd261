"""Which inputs matter, by several methods. All but the connection weights treat the model as a black box."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from farina.analysis.about_mean import AboutMean, about_mean
from farina.analysis.connection_weights import connection_weights
from farina.analysis.permutation import permutation_importance
from farina.analysis.ranking import Ranking, relative_to_leader
from farina.analysis.sobol import SobolEstimate, SobolIndices, sobol_of_model
from farina.analysis.spectrum import Spectrum, spectrum_of
from farina.experiment.splitting import Splits
from farina.experiment.structure import Experiment
from farina.records import Floats, Matrix, Record
from farina.search.selection import Selections
from farina.tables.samples import Column, Samples, spans
from farina.tables.writing import Result, ResultTable, filled, tabulate

MANY_INPUTS = 200  # beyond this, only the methods whose cost does not grow with the square of the inputs
HIGH_INFLATION = 5


class CorrelatedInput(Record):
    input: str
    closest: str
    r: float


class Sensitivity(Result):
    """Each matrix has a line for each output, and a column for each input."""

    outputs: list[Column]
    inputs: list[Column]
    network_inputs: list[Column]
    """Those of Garson and Olden, which are the derived columns where a study has them."""
    about_mean: AboutMean
    sobol: SobolIndices | None
    permutation: Matrix | None
    garson: Matrix
    olden: Matrix
    correlated: list[CorrelatedInput]
    spectrum: Spectrum | None = None

    @property
    def ranks_by_sobol(self) -> bool:
        """Sobol indices take the inputs to be independent."""
        return self.sobol is not None and not self.correlated and not self.spectrum

    @property
    def separate_inputs(self) -> list[int]:
        """The places of those that are no channel of a spectrum."""
        channels = set(self.spectrum.channels.places if self.spectrum else [])
        return [k for k in range(len(self.inputs)) if k not in channels]

    @property
    def importance(self) -> Floats:
        """What the inputs are ranked by, on a scale that all outputs share."""
        if self.sobol and self.ranks_by_sobol:
            return self.sobol.total.value
        return relative_to_leader(self.about_mean.swing)

    def ranking_for(self, output: int) -> Ranking:
        if self.sobol and self.ranks_by_sobol:
            values, margins = self.sobol.total.value[output], self.sobol.total.margin[output]
        else:
            values, spread = self.about_mean.swing[output], self.about_mean.sd_over_refits
            margins = np.zeros_like(values) if spread is None else spread[output]
        return Ranking(places=self.separate_inputs, values=values, margins=margins, is_variance=self.ranks_by_sobol)

    @property
    def overall_ranking(self) -> Ranking:
        values = self.importance.mean(axis=0)
        margins = np.zeros_like(values)
        return Ranking(places=self.separate_inputs, values=values, margins=margins, is_variance=self.ranks_by_sobol)

    @property
    def ranking(self) -> list[int]:
        """The inputs' places, by their share of the effects about the mean."""
        places: list[int] = np.argsort(-self.about_mean.shares, kind="stable").tolist()
        return places

    @property
    def has_curves(self) -> bool:
        return len(self.inputs) <= MANY_INPUTS

    def tables(self) -> dict[str, ResultTable]:
        shares = self.about_mean.shares
        return filled(
            sensitivity=tabulate(row for k in range(len(self.outputs)) for row in self._method_rows(k)),
            sensitivity_overall=ResultTable(
                ["input", "share"], [(self.inputs[i].name, shares[i]) for i in self.ranking]
            ),
            response_curves=ResultTable(["output", "input", "setting", "predicted"], list(self._curve_rows())),
            correlated_inputs=tabulate(map(dict, self.correlated)),
            spectrum=tabulate(self._spectrum_rows()),
        )

    def _spectrum_rows(self) -> Iterator[dict[str, Any]]:
        if self.spectrum is None:
            return
        channels = self.spectrum.channels
        for k, output in enumerate(self.outputs):
            regions = self.spectrum.regions(k)
            for channel, place in enumerate(channels.places):
                yield {
                    "output": output.name,
                    "input": self.inputs[place].name,
                    "position": channels.positions[channel],
                    "mean": self.spectrum.mean[channel],
                    "effect": self.spectrum.effect[k, channel],
                    "in_region": any(region.first <= channel <= region.last for region in regions),
                }

    def _method_rows(self, k: int) -> Iterator[dict[str, Any]]:
        def rows(method: str, inputs: list[Column], **figures: Any) -> Iterator[dict[str, Any]]:
            for i, column in enumerate(inputs):
                cells = {name: values[i] for name, values in figures.items() if values is not None}
                yield {"output": self.outputs[k].name, "input": column.name, "method": method, **cells}

        def sobol_rows(method: str, estimate: SobolEstimate) -> Iterator[dict[str, Any]]:
            value = estimate.value[k]
            return rows(
                method, self.inputs, value=value, lower=value - estimate.margin[k], upper=value + estimate.margin[k]
            )

        about = self.about_mean
        spread = None if about.sd_over_refits is None else about.sd_over_refits[k]
        yield from rows("about_mean", self.inputs, value=about.swing[k], sd_over_refits=spread, slope=self._slopes(k))
        if self.sobol:
            yield from sobol_rows("sobol_first", self.sobol.first)
            yield from sobol_rows("sobol_total", self.sobol.total)
        if self.permutation is not None:
            yield from rows("permutation", self.inputs, value=self.permutation[k])
        yield from rows("garson", self.network_inputs, value=self.garson[k])
        yield from rows("olden", self.network_inputs, value=self.olden[k])

    def _slopes(self, k: int) -> list[float | None] | None:
        if self.outputs[k].levels:
            return None
        place = spans(self.outputs)[k].start
        pairs = zip(self.inputs, self.about_mean.curves, strict=True)
        return [None if column.levels else curve.slope(place) for column, curve in pairs]

    def _curve_rows(self) -> Iterator[tuple[Any, ...]]:
        for output, place in zip(self.outputs, spans(self.outputs), strict=True):
            if output.levels or not self.has_curves:
                continue
            for column, curve in zip(self.inputs, self.about_mean.curves, strict=True):
                for setting, predicted in zip(curve.settings, curve.responses[:, place.start], strict=True):
                    yield output.name, column.name, column.show(setting), predicted


def varied_numbers(samples: Samples) -> list[int]:
    """The places of the given columns that hold numbers, and more than one."""
    return [
        k
        for k, column in enumerate(samples.encoding.given)
        if not column.levels and np.count_nonzero(~np.isnan(np.unique(samples.given[:, k]))) > 1
    ]


def correlated_inputs(samples: Samples, ignored: Sequence[int] = ()) -> list[CorrelatedInput]:
    """Numeric inputs that the others largely determine, by their variance inflation, with their closest partner.

    The places `ignored` are for a mixture's last component, which the others determine by design.
    """
    places = [place for place in varied_numbers(samples) if place not in ignored]
    if len(places) < 2:
        return []
    places = places[:: math.ceil(len(places) / MANY_INPUTS)]
    names = [samples.encoding.given[k].name for k in places]
    values = samples.given[:, places]
    r = np.corrcoef(np.where(np.isnan(values), np.nanmean(values, axis=0), values).T)
    inflation = np.linalg.inv(r + 1e-9 * np.eye(len(r))).diagonal()
    partner = np.abs(r - np.eye(len(r))).argmax(axis=1)
    return [
        CorrelatedInput(input=names[k], closest=names[partner[k]], r=r[k, partner[k]])
        for k in np.flatnonzero(inflation > HIGH_INFLATION)
    ]


def _by_output(by_response: Floats, outputs: list[Column]) -> Floats:
    """The classes of an output are pooled by their sizes."""
    lines = []
    for output, place in zip(outputs, spans(outputs), strict=True):
        lines.append(np.abs(by_response[place]).mean(axis=0) if output.levels else by_response[place.start])
    return np.array(lines)


def rank_inputs(experiment: Experiment, splits: Splits, selections: Selections, *, seed: int = 0) -> Sensitivity:
    """The sensitivity of a study's final model, by every method that its size allows.

    Parameters
    ----------
    experiment
        The study's rows.
    splits, selections
        The other splits' models show the spread, and lend their held-out rows to permutation.
    seed
        Of Sobol's points and of the permutations.
    """
    samples = experiment.sound_samples
    mixture = experiment.mixture
    final = selections.final
    model = final.model
    given = samples.given[splits.final.train]
    sobol = permutation = None
    if len(model.encoding.given) <= MANY_INPUTS:
        refits = [selection.model for selection in selections.per_split[:-1]] or list(map(final.variant, final.refits))
        pairs = zip(splits.outer, selections.per_split, strict=True)
        judged = [(selection.model, split.test) for split, selection in pairs if len(split.test)]
        about = about_mean(model, given, refits=refits, mixture=mixture)
        sobol = sobol_of_model(model, given, seed=seed, mixture=mixture)
        permutation = permutation_importance(samples, judged, seed=seed, mixture=mixture)
    else:
        about = about_mean(model, given, points=3, mixture=mixture)
    weights = connection_weights(final.network)
    return Sensitivity(
        outputs=model.outputs,
        inputs=model.encoding.given,
        network_inputs=model.encoding.inputs,
        about_mean=about,
        sobol=sobol,
        permutation=permutation,
        garson=_by_output(weights.garson, model.outputs),
        olden=_by_output(weights.olden, model.outputs),
        correlated=correlated_inputs(samples, mixture.places[-1:] if mixture else []),
        spectrum=spectrum_of(model, given),
    )
