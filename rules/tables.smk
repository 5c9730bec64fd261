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
    shell:
        RUN_FOR_PROJECT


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
    shell:
        RUN_STAGE


rule split_rows:
    """Decide which rows judge which model."""
    input:
        problem=ancient("results/{study}/work/problem.json"),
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
    shell:
        RUN_STAGE


rule normalize_inputs:
    """Measure the scaling on each split's training rows. Publishes tables/scaling.csv."""
    input:
        problem=ancient("results/{study}/work/problem.json"),
        splits=ancient("results/{study}/work/splits.json"),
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
    shell:
        RUN_STAGE
