"""A fitted model, as stored in model.json, and its predictions."""

from typing import TYPE_CHECKING

import numpy as np

from farina.models.arithmetic import first_largest
from farina.models.domain import Domain, Standing
from farina.models.intervals import Margin
from farina.models.nesting import Nesting
from farina.models.predictions import Predictions
from farina.models.steps import Chain, Clip, Join, in_blocks, run
from farina.records import Floats, Mask, Record
from farina.tables.samples import Column, Encoding, spans

if TYPE_CHECKING:
    import pandas as pd

    from farina.tables.reading import Sheet

FORMAT = 2  # format 1 lacks the domain's residual and thinning, and is read as it is


class Model(Record):
    """A fitted model: what `farina.load` returns, and what model.json stores.

    Most users need only `predict`. The other methods take `given`, a matrix with a column for each of
    `encoding.given`, in which a category is the index of its level and a missing value is NaN.

    Attributes
    ----------
    format : int
        The version of model.json.
    simulated : bool
        Whether the study declared its data to be simulated.
    encoding : Encoding
        `encoding.given` lists the columns that a table must have, with their units and categories.
    outputs : list of Column
        What is predicted, with units, bounds and classes.
    level : float
        The share of new measurements that a prediction interval is to cover, such as 0.9.
    margins : list of Margin or None
        Each output's interval; None where it has none, as for classes.
    nestings : list of Nesting
        Class outputs that lie within others, as varieties do within species.
    domain : Domain or None
        Where the training rows lie; None if that is not known.
    steps : list of steps
        The arithmetic from features to outputs.

    Examples
    --------
    >>> import farina
    >>> model = farina.load("results/flatbread/model.json")
    >>> [output.name for output in model.outputs]
    ['conductivity']
    >>> predictions = model.predict(farina.read_table("flatbread.csv"))
    """

    format: int = FORMAT
    simulated: bool = False
    encoding: Encoding
    outputs: list[Column]
    level: float
    margins: list[Margin | None]
    nestings: list[Nesting] = []
    domain: Domain | None
    steps: Chain

    @property
    def known_levels(self) -> list[list[int] | None]:
        """Per given column, the categories that were trained on; None for a number, or if all were."""
        return self.domain.levels if self.domain else [None] * len(self.encoding.given)

    def chains(self) -> dict[str, Chain]:
        """Each output's own steps or, under '', the steps that all outputs share."""
        first = self.steps[0]
        if isinstance(first, Join):
            return {branch.name: branch.steps for branch in first.branches}
        return {"": self.steps}

    def _bounded(self, responses: Floats) -> Floats:
        low: list[float | None] = []
        high: list[float | None] = []
        for output in self.outputs:
            if output.levels is None:
                low.append(output.low)
                high.append(output.high)
            else:
                low += [None] * output.width
                high += [None] * output.width
        return Clip(low=low, high=high).apply(responses)

    def respond(self, given: Floats) -> Floats:
        """A column for each numeric output, and one for the probability of each class."""
        values = in_blocks(lambda rows: run(self.steps, self.encoding.features(rows)), given)
        places = spans(self.outputs)
        for nesting in self.nestings:
            fine = places[nesting.fine]
            coarse = places[nesting.coarse]
            values[:, fine] = nesting.share_out(values[:, fine], values[:, coarse])
        return self._bounded(values)

    def decide(self, responses: Floats) -> Floats:
        """A column for each output: its value, or the index of its most likely class."""
        places = spans(self.outputs)
        decided = np.empty((len(responses), len(self.outputs)), responses.dtype)
        for k, (output, place) in enumerate(zip(self.outputs, places, strict=True)):
            if output.levels is None:
                decided[:, k] = responses[:, place.start]
            else:
                decided[:, k] = first_largest(responses[:, place])
        for nesting in self.nestings:
            decided[:, nesting.fine] = nesting.choose(responses[:, places[nesting.fine]], decided[:, nesting.coarse])
        return decided

    def interval(self, responses: Floats, standing: Standing, replicates: int = 1) -> tuple[Floats, Floats]:
        """The lower and upper ends around `responses`, for the mean of so many `replicates`.

        An output without a margin has its response at both ends.
        """
        lower = responses.copy()
        upper = responses.copy()
        for place, margin in zip(spans(self.outputs), self.margins, strict=True):
            if margin:
                half_width = margin.at(responses[:, place], replicates) * standing.widening[:, None]
                lower[:, place] = responses[:, place] - half_width
                upper[:, place] = responses[:, place] + half_width
        return self._bounded(lower), self._bounded(upper)

    def standing(self, given: Floats) -> Standing:
        """Where each row lies among the training rows."""
        domain = self.domain
        if domain is None:
            return Standing(np.zeros(len(given)), np.ones(len(given)))

        def side_by_side(rows: Floats) -> Floats:
            found = domain.standing(rows, self.encoding.features(rows))
            return np.column_stack([found.excess, found.widening])

        return Standing(*in_blocks(side_by_side, given).T)

    def excess(self, given: Floats) -> Floats:
        """How far each row lies outside the training data; 0 inside."""
        return self.standing(given).excess

    def unpredictable(self, given: Floats) -> Mask:
        """Rows that lack an input which training never lacked, or for which a formula has no value."""
        missing = np.isnan(given)
        imputed = np.array(self.domain.imputed) if self.domain else np.zeros(given.shape[1], bool)
        lacking: Mask = (missing & ~imputed).any(axis=1) | missing.all(axis=1)
        if self.encoding.derived:
            is_complete = ~missing.any(axis=1)
            lacks_feature = np.isnan(self.encoding.features(given)).any(axis=1)
            lacking |= is_complete & lacks_feature
        return lacking

    def predictions(self, given: Floats) -> Predictions:
        """Values, intervals, probabilities and extrapolation, for each row."""
        blank = self.unpredictable(given)
        responses = self.respond(given)
        decided = self.decide(responses)
        responses[blank] = np.nan
        decided[blank] = np.nan
        standing = self.standing(given)
        lower, upper = self.interval(responses, standing)
        for place, margin in zip(spans(self.outputs), self.margins, strict=True):
            if margin is None:
                lower[:, place] = np.nan
                upper[:, place] = np.nan
        return Predictions.model_construct(  # unchecked, which spares a copy of each matrix
            inputs=self.encoding.given,
            outputs=self.outputs,
            given=given,
            responses=responses,
            lower=lower,
            upper=upper,
            decided=decided,
            extrapolated=blank | (standing.excess > 0),
        )

    def given_in(self, sheet: "Sheet") -> Floats:
        """The model's columns in `sheet`, as a `given` matrix. Another unit or an unseen category is an error."""
        from farina.tables.matching import given_values

        return given_values(self.as_in_training(sheet), self.encoding.given, self.known_levels)

    def as_in_training(self, sheet: "Sheet") -> "Sheet":
        """`sheet`, with the percentages and durations among its inputs on this model's scales."""
        from farina.tables.matching import Training, as_in_training

        ranges = list(zip(self.domain.low, self.domain.high, strict=True)) if self.domain else None
        return as_in_training(sheet, Training(self.encoding.given, self.outputs, ranges, is_format_1=self.format == 1))

    def predict(self, table: "pd.DataFrame") -> "pd.DataFrame":
        """Predict each row of a table, as `farina predict` does.

        Parameters
        ----------
        table : pandas.DataFrame
            With a column for each input, in any order. Case, spaces and a unit in brackets need not match.
            Other columns are passed through.

        Returns
        -------
        pandas.DataFrame
            The table, with its rows and index as they were, and with these columns added or replaced:

            - `<output>_predicted`: the value, or the most likely class.
            - `<output>_lower`, `<output>_upper`: a number's prediction interval at `level`; NaN if it has none.
            - `<output>_p_<class>`: the probability of each class.
            - `extrapolated`: True where the row lies outside the training data.

            One that would replace an input or an output gets the prefix `farina_`.
            A row that lacks an input which training never lacked gets no prediction, and counts as extrapolated.

        Raises
        ------
        FarinaError
            If an input is absent, is in another unit, or holds an unseen category or a cell that is not a number.

        Examples
        --------
        >>> import farina
        >>> model = farina.load("results/flatbread/model.json")
        >>> predictions = model.predict(farina.read_table("flatbread.csv"))
        >>> list(predictions.columns[-4:])
        ['conductivity_predicted', 'conductivity_lower', 'conductivity_upper', 'extrapolated']
        """
        import pandas as pd

        from farina.tables.reading import sheet_of

        given = self.given_in(sheet_of(table))
        results = pd.DataFrame(self.predictions(given).columns_for(table.columns), table.index, copy=False)
        passed_through = table.drop(columns=results.columns, errors="ignore")
        return pd.concat([passed_through, results], axis=1)
