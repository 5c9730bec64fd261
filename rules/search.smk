rule sweep_candidates:
    """Try one shard of the candidates."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        splits=work("results/{study}/work/splits.json"),
        normalization=work("results/{study}/work/normalization.json"),
        network=typed_in_network,
    output:
        trials=update("results/{study}/work/trials-{shard}.json"),
    log:
        "logs/{study}/sweep_candidates-{shard}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: shard_threads
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} sweep_candidates {threads} {wildcards.study:q} {wildcards.shard} 2> {log:q}"


rule evolve_networks:
    """The genetic search for a topology."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        splits=work("results/{study}/work/splits.json"),
        normalization=work("results/{study}/work/normalization.json"),
    output:
        evolved=update("results/{study}/work/evolved.json"),
    log:
        "logs/{study}/evolve_networks.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: WIDE
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} evolve_networks {threads} {wildcards.study:q} 2> {log:q}"


rule select_model:
    """Publishes model.json, tables/sweep.csv and tables/ga.csv."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        splits=work("results/{study}/work/splits.json"),
        normalization=work("results/{study}/work/normalization.json"),
        trials=outputs_of("sweep_candidates"),
        evolved=outputs_of("evolve_networks"),
        network=typed_in_network,
    output:
        selections=update("results/{study}/work/selections.json"),
    log:
        "logs/{study}/select_model.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: WIDE
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} select_model {threads} {wildcards.study:q} 2> {log:q}"


rule fit_baselines:
    """The mean, the regressions and the yardsticks, on the same folds."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        splits=work("results/{study}/work/splits.json"),
    output:
        baselines=update("results/{study}/work/baselines.json"),
    log:
        "logs/{study}/fit_baselines.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} fit_baselines {threads} {wildcards.study:q} 2> {log:q}"


rule evaluate_models:
    """Publishes metrics.json and tables/predictions.csv."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        splits=work("results/{study}/work/splits.json"),
        selections=work("results/{study}/work/selections.json"),
        baselines=work("results/{study}/work/baselines.json"),
    output:
        evaluation=update("results/{study}/work/evaluation.json"),
        metrics=update("results/{study}.metrics.json"),
    log:
        "logs/{study}/evaluate_models.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} evaluate_models {threads} {wildcards.study:q} 2> {log:q}"


rule trace_learning:
    """Of a sweep's winner. Publishes tables/error_by_epoch.csv, parity_by_set.csv and fit_by_set.csv."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        splits=work("results/{study}/work/splits.json"),
        normalization=work("results/{study}/work/normalization.json"),
        selections=work("results/{study}/work/selections.json"),
    output:
        learning=update("results/{study}/work/learning.json"),
    log:
        "logs/{study}/trace_learning.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} trace_learning {threads} {wildcards.study:q} 2> {log:q}"
