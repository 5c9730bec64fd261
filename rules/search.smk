rule sweep_candidates:
    """-> work/trials-<shard>.json"""
    input:
        jobs=before("sweep_candidates-{shard}"),
    output:
        done=stamp("sweep_candidates-{shard}"),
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
        "{params.run} sweep_candidates-{wildcards.shard} {threads} {wildcards.study:q} 2> {log:q}"


rule evolve_networks:
    """-> work/evolved.json"""
    input:
        jobs=before("evolve_networks"),
    output:
        done=stamp("evolve_networks"),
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
        "{params.run} evolve_networks {threads} {wildcards.study:q} 2> {log:q}"


rule select_model:
    """-> model.json, tables/sweep.csv, tables/ga.csv"""
    input:
        jobs=before("select_model"),
    output:
        done=stamp("select_model"),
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
        "{params.run} select_model {threads} {wildcards.study:q} 2> {log:q}"


rule fit_baselines:
    """-> work/baselines.json"""
    input:
        jobs=before("fit_baselines"),
    output:
        done=stamp("fit_baselines"),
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
        "{params.run} fit_baselines {threads} {wildcards.study:q} 2> {log:q}"


rule evaluate_models:
    """-> metrics.json, tables/predictions.csv"""
    input:
        jobs=before("evaluate_models"),
    output:
        done=stamp("evaluate_models"),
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
        "{params.run} evaluate_models {threads} {wildcards.study:q} 2> {log:q}"
