rule describe_table:
    """Publishes tables/correlations.csv, trends.csv, anova.csv and group_means.csv."""
    input:
        problem=ancient("results/{study}/work/problem.json"),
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
    shell:
        RUN_STAGE


rule rank_inputs:
    """Sensitivity analysis. Publishes tables/sensitivity.csv."""
    input:
        problem=ancient("results/{study}/work/problem.json"),
        splits=ancient("results/{study}/work/splits.json"),
        selections=ancient("results/{study}/work/selections.json"),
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
    shell:
        RUN_STAGE


rule resolve_goals:
    """Check the goals, factors and confirmation runs, before any training."""
    input:
        problem=ancient("results/{study}/work/problem.json"),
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
    shell:
        RUN_STAGE


rule optimize_process:
    """Publishes tables/optimum.csv, pareto.csv, surface_*.csv and confirmation.csv."""
    input:
        problem=ancient("results/{study}/work/problem.json"),
        goals=ancient("results/{study}/work/goals.json"),
        selections=ancient("results/{study}/work/selections.json"),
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
    shell:
        RUN_STAGE
