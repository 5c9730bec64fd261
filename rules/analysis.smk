rule fit_curves:
    """Kinetics and shelf life. Publishes tables/curve_*.csv and time_to_limit.csv."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
    output:
        curves=update("results/{study}/work/curves.json"),
    log:
        "logs/{study}/fit_curves.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} fit_curves {threads} {wildcards.study:q} 2> {log:q}"


rule describe_table:
    """Publishes tables/correlations.csv, trends.csv, anova.csv, group_means.csv and means_within.csv."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        curves=outputs_of("fit_curves"),
    output:
        description=update("results/{study}/work/description.json"),
    log:
        "logs/{study}/describe_table.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} describe_table {threads} {wildcards.study:q} 2> {log:q}"


rule rank_inputs:
    """Sensitivity analysis. Publishes tables/sensitivity.csv."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        splits=work("results/{study}/work/splits.json"),
        selections=work("results/{study}/work/selections.json"),
    output:
        sensitivity=update("results/{study}/work/sensitivity.json"),
    log:
        "logs/{study}/rank_inputs.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} rank_inputs {threads} {wildcards.study:q} 2> {log:q}"


rule resolve_goals:
    """Check the goals, factors and confirmation runs, before any training."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        confirmations=confirmation_runs,
    output:
        goals=update("results/{study}/work/goals.json"),
    log:
        "logs/{study}/resolve_goals.log",
    priority: 2
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} resolve_goals {threads} {wildcards.study:q} 2> {log:q}"


rule optimize_process:
    """Publishes tables/optimum.csv, optima.csv, pareto.csv, surface_*.csv and confirmation.csv."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        goals=work("results/{study}/work/goals.json"),
        selections=work("results/{study}/work/selections.json"),
    output:
        process=update("results/{study}/work/process.json"),
    log:
        "logs/{study}/optimize_process.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} optimize_process {threads} {wildcards.study:q} 2> {log:q}"


rule compare_runs:
    """Response surface against network. Publishes tables/run_by_run.csv and run_by_run_fit.csv."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        splits=work("results/{study}/work/splits.json"),
        selections=work("results/{study}/work/selections.json"),
    output:
        runs=update("results/{study}/work/runs.json"),
    log:
        "logs/{study}/compare_runs.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} compare_runs {threads} {wildcards.study:q} 2> {log:q}"
