rule simulate_tables:
    """The seeded tables of the example studies whose papers print no rows."""
    input:
        printed=simulation_sources,
    output:
        tables=[update(path) for path in studies.simulated_tables],
    log:
        "logs/simulate_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        run=RUN,
    shell:
        "{params.run:q} simulate_tables {threads} 2> {log:q}"


rule validate_table:
    """Read the table, and check it against the study."""
    input:
        table=table_of_study,
    output:
        problem=update("results/{study}/work/problem.json"),
    log:
        "logs/{study}/validate_table.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} validate_table {threads} {wildcards.study:q} 2> {log:q}"


rule read_experiment:
    """Find replicates, curves, mixtures and odd cells. Publishes tables/odd_rows.csv."""
    input:
        problem=work("results/{study}/work/problem.json"),
    output:
        experiment=update("results/{study}/work/experiment.json"),
    log:
        "logs/{study}/read_experiment.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} read_experiment {threads} {wildcards.study:q} 2> {log:q}"


rule split_rows:
    """Decide which rows judge which model."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
    output:
        splits=update("results/{study}/work/splits.json"),
    log:
        "logs/{study}/split_rows.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} split_rows {threads} {wildcards.study:q} 2> {log:q}"


rule normalize_inputs:
    """Measure the scaling on each split's training rows. Publishes tables/scaling.csv."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        splits=work("results/{study}/work/splits.json"),
        network=typed_in_network,
    output:
        normalization=update("results/{study}/work/normalization.json"),
    log:
        "logs/{study}/normalize_inputs.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} normalize_inputs {threads} {wildcards.study:q} 2> {log:q}"
