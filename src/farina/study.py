"""The study file's one schema. Field descriptions become the reference page in the docs."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MAX_NETWORKS = 5_000_000  # in one search, over all folds
SIMULATED = "data/raw/simulated"
MAX_OUTPUTS = 100
MAX_GOALS = 31  # moocore measures a Pareto front in at most so many dimensions
USUAL_FOLDS = 5
RULE_OF_THUMB_SIZES = 12  # about how many the rules of thumb span
_ACTIVATION_ALIASES = {"tansig": "tanh", "logsig": "logistic", "sigmoid": "logistic", "purelin": "linear"}
_NEED_A_MODEL = (
    *("sweep", "genetic", "network", "interpolate", "repeat"),
    *("goals", "confirmation", "response_surface"),
)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _number_if_possible(value: Any) -> Any:
    return int(value) if isinstance(value, str) and value.strip().lstrip("-").isdecimal() else value


ONE_OR_MANY = BeforeValidator(_as_list)
Activation = Annotated[
    Literal["tanh", "logistic", "linear"], BeforeValidator(lambda name: _ACTIVATION_ALIASES.get(str(name), name))
]
Names = Annotated[list[str], ONE_OR_MANY]
RowNumbers = Annotated[list[Annotated[int, Field(ge=1)]], ONE_OR_MANY]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Units = Annotated[int, Field(ge=1, le=512)]
Span = tuple[Units, Units]


def about(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Wide(Settings):
    """A table with a column of times and a column for each curve. It is read as a long one, a row for each value."""

    time: str = Field(description="The column of times.", min_length=1)
    values: str = Field(description="A name for what was measured.", min_length=1)
    headings: str | None = about(None, "A name for what the headings say. Default: `temperature` or `treatment`.")
    further_headings: Names = about([], "Names for further conditions in headings such as `50 °C, 2 mm`.")
    columns: Annotated[list[Annotated[str, BeforeValidator(str)]], ONE_OR_MANY] = about(
        [], "The curves. Default: all columns of numbers, but for bookkeeping, means and SDs."
    )


class Reading(Settings):
    """How the table is read. Each is needed only where the file leaves it open."""

    sheet: str | None = about(None, "The workbook's sheet.")
    range: str | None = about(None, "The cells that hold the table, header included, such as `B5:E40`.")
    encoding: str | None = about(None, "A text file's encoding, such as `cp1250`.")
    decimal: Literal["point", "comma"] | None = about(None, "The decimal mark.")
    dates: Literal["day_first", "month_first"] | None = about(None, "How to read `01/02/2024`.")
    missing_values: Names = about([], "Further texts that mean 'not measured', such as `n.d.`.")
    below_limit: Literal["zero", "half", "limit", "missing"] | None = about(
        None, "What `<0.05` stands for: 0, half the limit, the limit, or a missing value."
    )
    wide: Wide | None = about(None, "For a table with a column for each curve.")


class Limits(Settings):
    min: float | None = about(None, "The least value.")
    max: float | None = about(None, "The greatest value.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self


class ColumnRules(Limits):
    """What a column may hold. An output's `min` and `max` also bound its predictions and intervals."""

    type: Literal["number", "integer", "category"] | None = about(None, "Found from the cells if not given.")
    levels: Names | None = about(None, "The only categories allowed.")
    unit: str | None = about(None, "Shown in tables and on axes.")


class Splitting(Settings):
    """Which rows judge the model: cross-validation, unless `test` asks for a single hold-out split."""

    folds: Annotated[int | str | None, BeforeValidator(_number_if_possible)] = about(
        None, "A number of folds, or the column that holds them. Default: 5, or one per setting in small designs."
    )
    repeats: int = about(1, "Cross-validation is repeated with this many different sets of folds.", ge=1, le=50)
    order_by: str | None = about(None, "A date or number column: each fold is predicted from earlier rows only.")
    train: Positive | None = about(None, "Training rows, as a fraction or a count. Default: the rest.")
    validation: Positive | None = about(
        None, "Rows that stop training and choose the network in a `sweep`. Default: a fifth of the training rows."
    )
    test: Positive | None = about(None, "Rows held out, as a fraction or a count.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if isinstance(self.folds, int) and not 2 <= self.folds <= 200:
            raise ValueError("folds must be between 2 and 200")
        if self.test is None and self.train is not None:
            raise ValueError("'train' needs 'test'")
        if self.test is not None and self.folds is not None:
            raise ValueError("give either 'folds' or 'test'")
        if self.repeats > 1 and (self.test or self.order_by or isinstance(self.folds, str)):
            raise ValueError("'repeats' needs random folds")
        if self.order_by and isinstance(self.folds, str):
            raise ValueError("give either a fold column or 'order_by'")
        return self

    @property
    def searches(self) -> int:
        """About how often the whole search runs: once for each fold, and once for the final model."""
        if self.test:
            return 1
        folds = self.folds if isinstance(self.folds, int) else USUAL_FOLDS
        return folds * self.repeats + 1


class Detection(Settings):
    """What Farina looks for in the table. `false` undoes a finding."""

    replicates: bool = about(True, "Rows whose inputs are nearly the same are held out together.")
    series: bool = about(True, "The points of one curve are held out together.")
    mixture: bool = about(True, "Inputs with a constant sum are a mixture.")
    odd_cells: bool = about(True, "A gross odd cell is set aside. Without this it is only named.")
    bounds: bool = about(True, "An output that is never negative is not predicted below 0, nor a share above 100.")
    whole_numbers: bool = about(True, "A factor that counts something is recommended as a whole number.")


class Training(Settings):
    """How the networks of `sweep`, `genetic` and `initial_weights` are trained."""

    algorithm: Literal["momentum", "lm", "bayes", "adam"] = about("lm", "See 'Choosing a method'.")
    step: Positive | None = about(None, "Step size of the hidden layers. Default: 1, or 0.01 for `adam`.")
    output_step: Positive | None = about(None, "Step size of the output layer. Default: 0.1, or 0.01 for `adam`.")
    momentum: Share | None = about(None, "Default: 0.7, or 0.9 for `adam`.")
    epochs: int | None = about(None, "Default: 10,000 for `momentum`, 300 for `adam`, else 1,000.", ge=1, le=10**6)
    patience: int | None = about(
        None, "Epochs without a better validation error. Default: 100, 50 for `adam`, else 6.", ge=1, le=10**6
    )
    goal: float = about(0.0, "Stop at this mean squared error of the scaled training outputs.", ge=0)
    output_activation: Activation = about("linear", "Of the output layer.")
    scaling: Literal["symmetric", "unit", "standard"] = about("symmetric", "To [-1, 1], to [0, 1] or to z-scores.")


class Sweep(Settings):
    """Trial and error over topologies, in place of the default search. The three sources add up."""

    topologies: list[Annotated[list[Units], ONE_OR_MANY, Field(min_length=1, max_length=8)]] = about(
        [], "Hidden layers, listed: `[[4], [3, 5]]`."
    )
    ranges: list[Annotated[list[Span], Field(min_length=1, max_length=8)]] = about(
        [], "Least and most units of each layer: `[[[1, 21]], [[1, 21], [1, 21]]]`."
    )
    rules_of_thumb: bool = about(
        False, "One layer, spanning n-1, sqrt(n+m)+0..10, log2(n) and 2n+1 for n inputs and m outputs."
    )
    activations: Annotated[list[Annotated[list[Activation], ONE_OR_MANY, Field(min_length=1)]], ONE_OR_MANY] = about(
        [["tanh"]], "Each is tried; a list gives one per layer. `tansig`, `logsig`, `purelin` work too.", min_length=1
    )
    restarts: int = about(10, "Random starts per candidate.", ge=1, le=10_000)
    judge_by: Literal["best", "mean"] = about("best", "A candidate's score over its restarts.")
    per_output: bool = about(False, "Each output gets its own searches and network. Otherwise they share one.")
    steps: list[Positive] = about([], "Hidden-layer step sizes to try on the winner.")
    momenta: list[Share] = about([], "Momenta to try on the winner.")

    @property
    def networks(self) -> int:
        """About how many are trained on one set of training rows, before the grid of steps and momenta."""
        topologies = len(self.topologies)
        for layers in self.ranges:
            topologies += math.prod(most - least + 1 for least, most in layers)
        if self.rules_of_thumb or not topologies:
            topologies += RULE_OF_THUMB_SIZES
        return topologies * len(self.activations) * self.restarts

    @property
    def grid_networks(self) -> int:
        return max(len(self.steps), 1) * max(len(self.momenta), 1) * self.restarts


class Evolution(Settings):
    population: int = about(50, "Individuals.", ge=4, le=5000)
    generations: int = about(20, "Generations, the random first one included.", ge=1, le=20_000)
    selection: Literal["rank_roulette", "tournament"] = about("rank_roulette", "How parents are drawn.")
    tournament_size: int = about(3, "Individuals per tournament.", ge=2, le=100)
    crossover: Literal["one_point", "two_point", "uniform"] = about("one_point", "How parents are mixed.")
    crossover_rate: Share = about(0.9, "Chance that a pair is mixed.")
    mutation: Literal["uniform", "gaussian"] = about("uniform", "A fresh draw, or a step of a tenth of the range.")
    mutation_rate: Share = about(0.05, "Chance that a gene mutates.")
    elite: int = about(1, "The best individuals, which survive unchanged.", ge=0)

    @model_validator(mode="after")
    def _elite_fits(self) -> Self:
        if self.elite >= self.population:
            raise ValueError("elite must be smaller than population")
        return self


class Genetic(Evolution):
    """A genetic search for each layer's units and activation and, where the algorithm has them, step and momentum."""

    layers: int = about(2, "Hidden layers.", ge=1, le=4)
    units: Span = about((1, 10), "Least and most units per layer.")
    activations: Annotated[list[Activation], ONE_OR_MANY] = about(["tanh"], "To choose from.", min_length=1)
    step: tuple[float, Positive] = about((0.0, 1.0), "Range of the step sizes.")
    momentum: tuple[Share, Share] = about((0.0, 1.0), "Range of the momenta.")


class InitialWeights(Evolution):
    """A genetic search for the start of the winning topology, compared with random restarts of equal cost."""

    limit: Positive = about(3.0, "Genes lie within plus and minus this.")


class Interpolation(Settings):
    """Extra training rows, interpolated between measured training rows. Held-out rows are always measured ones."""

    along: str = Field(description="The time column, which must be an input.")
    within: Names = about([], "Columns that identify one series.")
    step: Positive = Field(description="Spacing of the new rows.")


class Repeat(Settings):
    """Run the study several times, each in its own sub-folder, and compare."""

    by: str | None = about(None, "Once for each level of this column.")
    inputs: dict[str, Names] = about({}, "Once for each named set of inputs.")


class Goal(Limits):
    """What is wanted of an output or a numeric input. `minimize` or `maximize` alone is short for `aim`.

    `min` and `max` must be met: for an output, by its prediction.
    """

    aim: Literal["minimize", "maximize", "target", "within"] = about("within", "`within` only applies the limits.")
    target: float | None = about(None, "The value to hit; implies `aim: target`.")
    weight: Positive = about(1.0, "Importance in the overall desirability.")

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"aim": value.replace("ise", "ize")}
        return {"aim": "target", **value} if isinstance(value, dict) and "target" in value else value

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.aim == "target") != (self.target is not None):
            raise ValueError("'target' and 'aim: target' go together")
        if self.aim == "within" and self.min is None and self.max is None:
            raise ValueError("give an aim, a target, a min or a max")
        return self


class Factor(Limits):
    """How an input may be set. Its bounds default to the measured range."""

    step: Positive | None = about(None, "Only multiples of this, counted from `min` if that is given.")
    levels: Names | None = about(None, "Only these categories.")
    fixed: str | None = about(None, "Held at this value or category.", coerce_numbers_to_str=True)


class Constraint(Limits):
    """A weighted sum of inputs that must lie within `min` and `max`."""

    sum: dict[str, float] = Field(description="Input and its coefficient.", min_length=1)


class Mixture(Settings):
    """Inputs with a constant total, if not found from the table. The response surface then takes Scheffé's form."""

    components: list[str] = Field(description="The inputs.", min_length=2)
    total: Positive = about(1.0, "Their sum.")


class Optimization(Settings):
    """The search for settings that meet the `goals`."""

    factors: dict[str, Factor] = about({}, "By input.")
    constraints: list[Constraint] = about([], "Linear constraints on the inputs.")
    stay_near_data: bool = about(True, "Never recommend a setting that `predict` marks as extrapolated.")
    population: int = about(100, "Individuals of NSGA-II.", ge=8, le=2000)
    generations: int = about(150, "Generations.", ge=1, le=10_000)
    crossover_rate: Share = about(0.9, "Chance that a pair is mixed.")
    mutation_rate: Share | None = about(None, "Chance that a gene mutates. Default: one over the number of factors.")
    front: Positive = about(0.3, "Settings reported: a fraction of the population, or a count.")


class Confirmation(Settings):
    """Results measured at one setting after the model was made."""

    setting: dict[str, Annotated[str, BeforeValidator(str)]] = Field(description="A value for each input.")
    measured: dict[str, Annotated[list[float], ONE_OR_MANY, Field(min_length=1)]] = Field(
        description="Each output's replicates."
    )


class ConfirmationTable(Reading):
    """Confirmation runs in a table, headed like the study's own. Rows with one setting are replicates.

    Its cells are read under the study's settings, except for `range`, `wide` and those given here.
    """

    file: str | None = about(None, "Its path, from the folder that holds `studies/`. Default: the study's `table`.")

    @model_validator(mode="after")
    def _somewhere(self) -> Self:
        if not (self.file or self.sheet or self.range):
            raise ValueError("give a 'file', a 'sheet' or a 'range'")
        return self


class Surface(Settings):
    """The response-surface analysis. It runs when a study has this section or `goals`."""

    block: str | None = about(None, "A column of blocks.")
    reduce_at: Share | None = about(None, "Drop terms whose p exceeds this, keeping the hierarchy.")


class Trend(Settings):
    """Polynomials of one column in another."""

    x: str = Field(description="The horizontal axis.")
    y: Names = Field(description="One fit for each of these columns.")
    degree: int = about(1, "1 is a straight line.", ge=1, le=6)
    by: str | None = about(None, "One fit for each level of this column.")
    sd: dict[str, str] = about({}, "For a `y` column, the column that holds its error bars.")


class Comparison(Settings):
    """Analysis of variance between treatments, with grouping letters. The study's `group` tells its subsamples."""

    by: Names = about([], "The factors, whose numbers count as levels. Default: the inputs.")
    columns: Names = about([], "The columns to compare. Default: the outputs.")
    block: str | None = about(None, "A column of blocks. Default: that of `response_surface`.")
    main_plot: Names = about([], "In a split plot, the factors that were applied to main plots.")
    other_factors: Names | None = about(
        None, "Further factors to account for. Default: inputs with few levels that are crossed with `by`."
    )
    test: Literal["lsd", "tukey"] = about("lsd", "Fisher's least significant difference, or Tukey's test.")
    alpha: float = about(0.05, "Significance level.", gt=0, lt=1)
    transform: Literal["auto", "none", "log", "sqrt"] = about(
        "auto", "The scale of the tests. `auto` transforms a column if that mends residuals which fail their checks."
    )


class Moisture(Settings):
    """How a drying curve's readings become a moisture ratio."""

    measured_as: Literal["mass", "wet_basis", "dry_basis", "ratio"] | None = about(
        None, "Default: found from the column's name and values."
    )
    equilibrium: float | str | None = about(
        None,
        "The reading at which drying ends, or its column. Default: 0 for a moisture, and the least mass.",
        union_mode="left_to_right",
    )
    initial: float | None = about(
        None, "For masses: the fresh sample's moisture, in % of its mass. It gives the dry mass.", gt=0, lt=100
    )


class Body(Settings):
    """The shape of what is dried, for its effective diffusivity."""

    shape: Literal["slab", "cylinder", "sphere"] = Field(description="A slab dries from both faces.")
    size: Positive | str = Field(
        description="A slab's thickness, or a diameter, in mm; or the column that holds it.", union_mode="left_to_right"
    )


class Curves(Settings):
    """Equations over time, how their rate depends on the conditions, and the time to a limit."""

    time: str = Field(description="The column of times.")
    columns: Names = about([], "What was followed. Default: the outputs.")
    conditions: Names | None = about(None, "Columns that are constant along a curve. Default: the inputs that are.")
    temperature: str | None = about(None, "The condition that follows Arrhenius' law. Default: found by its name.")
    replicate: str | None = about(None, "The column that tells curves at one setting apart. Default: the `group`.")
    equations: Names = about(
        [], "Equations, or the families `drying`, `change` and `growth`. Default: those that suit."
    )
    formulas: dict[str, str] = about({}, "Your own, by name, such as `mine: a * (1 - exp(-k * t))`.")
    limits: dict[str, float] = about({}, "By column: the value whose time is wanted.")
    ratio_limit: float | None = about(None, "The same for drying curves, as a moisture ratio.", gt=0, lt=1)
    at: dict[str, Annotated[list[Annotated[str, BeforeValidator(str)]], ONE_OR_MANY, Field(min_length=1)]] = about(
        {}, "By condition: further values at which that time is wanted."
    )
    moisture: Moisture | None = about(None, "For the drying equations.")
    body: Body | None = about(None, "For the effective diffusivity.")

    @property
    def used_columns(self) -> list[str]:
        names = [self.time, *self.columns, *(self.conditions or []), self.temperature, self.replicate]
        names += [*self.limits, *self.at]
        sources = [self.moisture and self.moisture.equilibrium, self.body and self.body.size]
        return [name for name in (*names, *sources) if isinstance(name, str)]

    @property
    def for_learning(self) -> "Curves":
        """Only what shapes the model, so that a new limit trains nothing."""
        return Curves(**self.model_dump(include={"time", "temperature", "equations", "formulas"}))


class Study(Reading):
    """Only `table`, `inputs` and `outputs` are required."""

    table: str = Field(description="The table's path, from the folder that holds `studies/`.")
    inputs: Names = Field(description="Columns to predict from, or a trial's factors.", min_length=1)
    outputs: Names = Field(
        description=f"Columns to predict or to compare: numbers or classes, at most {MAX_OUTPUTS}.", min_length=1
    )
    fit_model: bool = about(True, "With `false` nothing is trained, and the report holds only statistics and curves.")
    title: str | None = about(None, "Heads the report.")
    description: str | None = about(None, "A paragraph under the title, for the data's source.")
    simulated: bool = about(False, "The table is simulated, which every result then says.")
    categories: Names = about([], "Columns whose numbers are labels.")
    columns: dict[str, ColumnRules] = about({}, "Rules by column.")
    derived: dict[str, str] = about({}, "New columns and their formulas.")
    group: str | None = about(
        None, "The batch or plot. Its rows stay on one side of every split, and are subsamples in comparisons."
    )
    series: str | None = about(None, "The time along which rows form curves, each of which is held out whole.")
    detect: Detection = about({}, "Findings to switch off.", validate_default=True)
    exclude_rows: RowNumbers = about([], "Rows to leave out, numbered as in the spreadsheet.")
    keep_rows: RowNumbers = about([], "Rows that are never set aside as odd, numbered likewise.")
    missing_inputs: Literal["impute", "drop"] = about("impute", "Use the training rows' mean, or leave the row out.")
    split: Splitting = about({}, "Folds or a hold-out split.", validate_default=True)
    preset: Literal["quick", "default", "thorough"] = about("default", "Effort of the default search.")
    seed: int = about(0, "Of every random choice.", ge=0, lt=2**63)
    interval: float = about(0.9, "Level of the prediction intervals.", ge=0.5, lt=1)
    training: Training | None = about(None, "Algorithm and scaling of your own searches.")
    sweep: Sweep | None = about(None, "Your own sweep of topologies.")
    genetic: Genetic | None = about(None, "A genetic search for the topology.")
    initial_weights: InitialWeights | None = about(None, "A genetic search for the initial weights.")
    network: str | None = about(None, "Path of a network typed in from a paper, which is judged and used as it is.")
    interpolate: Interpolation | None = about(None, "Extra training rows along time.")
    repeat: Repeat | None = about(None, "By group or by set of inputs.")
    goals: dict[str, Goal] = about(
        {}, f"By output or input, at most {MAX_GOALS}: `minimize`, `maximize`, or a target, limits and a weight."
    )
    optimize: Optimization = about({}, "Factors, constraints and effort.", validate_default=True)
    mixture: Mixture | None = about(None, "Inputs that sum to a total.")
    confirmation: list[Confirmation] = about([], "Confirmation runs.")
    confirmation_table: ConfirmationTable | None = about(None, "Confirmation runs on another sheet, or in a file.")
    response_surface: Surface | None = about(None, "Blocks and term reduction.")
    trends: list[Trend] = about([], "Lines and polynomials.")
    comparisons: list[Comparison] = about([], "Group statistics.")
    curves: Curves | None = about(None, "Kinetics and shelf life.")

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(self.outputs) > MAX_OUTPUTS:
            raise ValueError(
                f"there are {len(self.outputs):,} outputs, and the limit is {MAX_OUTPUTS}. Predict a part at a time"
            )
        if len(self.goals) > MAX_GOALS:
            raise ValueError(
                f"there are {len(self.goals):,} goals, and the limit is {MAX_GOALS}. Keep those that matter most"
            )
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.sweep is None and (self.initial_weights or (self.training and not self.genetic)):
            raise ValueError("'training' and 'initial_weights' apply to a 'sweep'; add one")
        if self.network and (self.sweep or self.genetic or self.derived):
            raise ValueError("a typed-in 'network' is used as it is; remove 'sweep', 'genetic' and 'derived'")
        if self.sweep and (self.sweep.steps or self.sweep.momenta) and self.algorithm in ("lm", "bayes"):
            raise ValueError("'steps' and 'momenta' need 'training: {algorithm: momentum}'")
        if self.group and self.series:
            raise ValueError("give either 'group' or 'series'")
        if any(least > most for least, most in self._ranges_of_units()):
            raise ValueError("a range of units must give its least value first")
        networks = self.networks_per_search * self.split.searches
        if networks > MAX_NETWORKS:
            raise ValueError(f"the search would try {networks:,} networks; the limit is {MAX_NETWORKS:,}")
        return self

    @model_validator(mode="after")
    def _needs_no_model(self) -> Self:
        if not self.fit_model and (given := [name for name in _NEED_A_MODEL if getattr(self, name)]):
            raise ValueError(f"'{given[0]}' needs a model; remove it, or remove 'fit_model: false'")
        return self

    def _ranges_of_units(self) -> list[Span]:
        ranges = []
        if self.sweep:
            ranges += [span for layers in self.sweep.ranges for span in layers]
        if self.genetic:
            ranges.append(self.genetic.units)
        return ranges

    @property
    def algorithm(self) -> str:
        return (self.training or Training()).algorithm

    @property
    def labelling_columns(self) -> list[str]:
        """Columns that must have a value in every row that is used."""
        names = [self.group, self.split.folds, self.split.order_by]
        if self.repeat:
            names.append(self.repeat.by)
        if self.response_surface:
            names.append(self.response_surface.block)
        return [name for name in names if isinstance(name, str)]

    @property
    def detection(self) -> Detection:
        """A typed-in network is used as it is, without assumed bounds. Most findings matter only to a model."""
        if not self.fit_model:
            unused = ("replicates", "mixture", "bounds", "whole_numbers")
            return self.detect.model_copy(update=dict.fromkeys(unused, False))
        return self.detect.model_copy(update={"bounds": False}) if self.network else self.detect

    @property
    def surface_block(self) -> str | None:
        return self.response_surface.block if self.response_surface else None

    @property
    def fold_column(self) -> str | None:
        return self.split.folds if isinstance(self.split.folds, str) else None

    @property
    def order_column(self) -> str | None:
        return self.split.order_by

    @property
    def used_columns(self) -> list[str]:
        names: list[str | None] = [*self.inputs, *self.outputs, *self.labelling_columns]
        if self.interpolate:
            names += self.interpolate.within
        if self.repeat:
            names += [name for inputs in self.repeat.inputs.values() for name in inputs]
        for trend in self.trends:
            names += [trend.x, *trend.y, trend.by, *trend.sd.values()]
        for comparison in self.comparisons:
            names += [*comparison.by, *comparison.columns, comparison.block, *comparison.main_plot]
            names += comparison.other_factors or []
        if self.curves:
            names += self.curves.used_columns
        return list(dict.fromkeys(filter(None, names)))

    @property
    def has_genetic_search(self) -> bool:
        if self.genetic:
            return True
        return self.preset == "thorough" and not self.sweep and not self.network

    @property
    def has_surfaces(self) -> bool:
        return bool(self.goals or self.response_surface)

    @property
    def confirmation_file(self) -> str | None:
        return (self.confirmation_table.file or self.table) if self.confirmation_table else None

    @property
    def confirmation_reading(self) -> Reading:
        """A range and a wide layout belong to one table, and a sheet to one file."""
        if self.confirmation_table is None:
            return Reading()
        shared = set(Reading.model_fields) - {"range", "wide"}
        if self.confirmation_file != self.table:
            shared.remove("sheet")
        own = self.confirmation_table.model_dump(exclude={"file"}, exclude_defaults=True)
        return Reading(**self.model_dump(include=shared) | own)

    @property
    def tables(self) -> list[str]:
        """The paths of the tables that it reads."""
        return list(dict.fromkeys(filter(None, [self.table, self.confirmation_file])))

    @property
    def files(self) -> list[str]:
        """The paths of all that it reads, its own table first."""
        return [*self.tables, self.network] if self.network else self.tables

    @property
    def is_simulated(self) -> bool:
        """Farina's own simulated tables are, whatever a study says."""
        return self.simulated or self.table.startswith(f"{SIMULATED}/")

    @property
    def networks_per_search(self) -> int:
        """About how many networks the study's own searches train on one set of training rows."""
        count = 0
        if self.sweep:
            count += self.sweep.networks + self.sweep.grid_networks
        for search in (self.genetic, self.initial_weights):
            if search:
                count += search.population * search.generations
        return count * self.swept_networks

    @property
    def swept_networks(self) -> int:
        """How many networks the model of a sweep consists of."""
        return len(self.outputs) if self.sweep and self.sweep.per_output else 1
