"""A methods paragraph, written from what really ran."""

from farina.report.document import joined
from farina.report.results import Results, model_name
from farina.study import Evolution, Training

_ALGORITHMS = {
    "momentum": "batch back-propagation with momentum",
    "lm": "the Levenberg-Marquardt algorithm",
    "bayes": "Levenberg-Marquardt with Bayesian regularization",
    "adam": "Adam",
}
_SCALINGS = {"symmetric": "scaled to [-1, 1]", "unit": "scaled to [0, 1]", "standard": "standardized"}


def _evolution(settings: Evolution) -> str:
    selection = (
        "roulette on rank" if settings.selection == "rank_roulette" else f"tournaments of {settings.tournament_size}"
    )
    return (
        f"{settings.population} individuals, {settings.generations:,} generations, {selection},"
        f" {settings.crossover.replace('_', '-')} crossover {settings.crossover_rate:g}, {settings.mutation} mutation"
        f" {settings.mutation_rate:g}"
    )


def _search(results: Results) -> list[str]:
    study, candidates = results.study, results.rows("sweep")
    if study.network:
        return ["The network's weights were taken as published and were not trained."]
    if study.sweep is None:
        chosen = [f"{row['candidate']} ({row['weight']:.0%})" for row in candidates if row["weight"]]
        return [
            (
                f"For each output, up to {max(len(results.rows('sweep', output=o.name)) for o in results.outputs)}"
                " candidates were compared by cross-validation within the training rows, on inputs standardized there,"
                " and blended by their out-of-fold errors."
            ),
            "The candidates included committees of small tanh networks, trained by "
            + joined(
                sorted(
                    {
                        _ALGORITHMS["adam" if "Adam" in row["candidate"] else "bayes"]
                        for row in candidates
                        if row["networks"]
                    }
                )
            )
            + ".",
            *[f"The final model consists of {joined(chosen, 12)}."] * (len(results.outputs) == 1),
        ]
    training, winner = study.training or Training(), results.rows("searches", selected=True)[0]
    return [
        (
            f"Inputs and numeric outputs were {_SCALINGS[training.scaling]} on the training rows, and networks were"
            f" trained by {_ALGORITHMS[training.algorithm]}, keeping the weights with the least error on validation"
            " rows."
        ),
        (
            f"{len(candidates):,} candidates were tried with {study.sweep.restarts} random starts each, and judged by"
            f" the {study.sweep.judge_by} validation error of those starts."
        ),
        *["The winning topology was then trained on the training and validation rows together."]
        * (training.algorithm == "bayes"),
        *[f"On the winner, {len(results.rows('step_grid'))} combinations of step size and momentum were tried."]
        * bool(results.rows("step_grid")),
        *(
            [f"A genetic search chose initial weights ({_evolution(study.initial_weights)})."]
            if study.initial_weights
            else []
        ),
        (
            f"The network with the least validation error had {winner['hidden']} hidden units"
            f" ({winner['activations'].replace(' ', ', ')})."
        ),
    ]


def methods_paragraph(results: Results, validation: str) -> str:
    study, roles = results.study, results.problem.roles
    others = [
        model_name(name, results.outputs[0])
        for name in results.held_out[results.outputs[0].name]
        if name in ("mean", "linear", "quadratic", "pls", "gaussian_process", "extra_trees")
    ]
    sentences = [
        (
            f"{joined([o.name for o in results.outputs])} {'was' if len(results.outputs) == 1 else 'were'} modelled"
            f" from {joined([c.name for c in roles.encoding.inputs], 12)} on {len(roles.rows):,}"
            f" {'simulated' if study.is_simulated else 'measured'} rows, with Farina"
            f" {results.provenance['packages']['farina']} (seed {study.seed})."
        ),
        *["Categories were one-hot encoded."] * any(column.levels for column in roles.encoding.inputs),
        *(
            [
                f"Training rows, but no held-out rows, were interpolated along {study.interpolate.along} in steps of"
                f" {study.interpolate.step:g}."
            ]
            if study.interpolate
            else []
        ),
        *_search(results),
        *(
            [f"A genetic search over topologies was run as well ({_evolution(study.genetic)})."]
            if study.genetic
            else []
        ),
        *["A small genetic search proposed one further topology."] * (study.has_genetic_search and not study.genetic),
        f"Error was estimated by {validation}; held-out rows took no part in scaling, stopping or selection.",
        (
            f"Rows with identical inputs{f' or the same {study.group}' if study.group else ''} were kept on one side of"
            " every split."
        ),
        (
            f"The model was compared on the same rows with: {joined(others)} "
            f"({'paired t-test' if study.split.test else 'corrected resampled t-test of Nadeau and Bengio'})."
        ),
        *[f"The {study.interval:.0%} prediction intervals come from out-of-fold residuals."]
        * bool(results.numeric_outputs),
        "Inputs were ranked by their effect about the mean"
        + ", by Sobol indices and by permutation on held-out rows"
        * bool(results.rows("sensitivity", method="permutation"))
        + ".",
    ]
    if study.goals:
        effort = f"{study.optimize.population} individuals, {study.optimize.generations:,} generations"
        near = ", restricted to the region of the measured data" * study.optimize.stay_near_data
        sentences.append(
            f"Settings were optimized by NSGA-II ({effort}){near}, and one was chosen by Derringer's desirability."
        )
    return " ".join(sentences)
