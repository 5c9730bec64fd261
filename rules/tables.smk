rule simulate_tables:
    """The seeded tables of the example studies whose papers print no rows."""
    output:
        done=touch(schedule.stamp(SHARED, "simulate_tables")),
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
        "{params.run} simulate_tables {threads} 2> {log:q}"


rule validate_table:
    """Table and study -> work/values.npy, work/roles.json"""
    input:
        jobs=before("validate_table"),
    output:
        done=stamp("validate_table"),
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
        "{params.run} validate_table {threads} {wildcards.study:q} 2> {log:q}"


rule split_rows:
    """-> work/splits.json"""
    input:
        jobs=before("split_rows"),
    output:
        done=stamp("split_rows"),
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
        "{params.run} split_rows {threads} {wildcards.study:q} 2> {log:q}"


rule normalize_inputs:
    """-> work/domains.json, tables/scaling.csv"""
    input:
        jobs=before("normalize_inputs"),
    output:
        done=stamp("normalize_inputs"),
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
        "{params.run} normalize_inputs {threads} {wildcards.study:q} 2> {log:q}"
