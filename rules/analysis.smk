rule describe_table:
    """-> tables/correlations.csv, trends.csv, anova.csv, group_means.csv"""
    input:
        jobs=before("describe_table"),
    output:
        done=stamp("describe_table"),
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
        "{params.run} describe_table {threads} {wildcards.study:q} 2> {log:q}"


rule rank_inputs:
    """-> tables/sensitivity.csv"""
    input:
        jobs=before("rank_inputs"),
    output:
        done=stamp("rank_inputs"),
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
        "{params.run} rank_inputs {threads} {wildcards.study:q} 2> {log:q}"


rule optimize_process:
    """-> tables/optimum.csv, pareto.csv, surface_*.csv, confirmation.csv"""
    input:
        jobs=before("optimize_process"),
    output:
        done=stamp("optimize_process"),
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
        "{params.run} optimize_process {threads} {wildcards.study:q} 2> {log:q}"
