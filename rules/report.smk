rule export_model:
    """Publishes export/model.py, model.m, model.xlsx and equations.txt."""
    input:
        experiment=work("results/{study}/work/experiment.json"),
        selections=work("results/{study}/work/selections.json"),
    output:
        profiler=update("results/{study}/work/profiler.json"),
    log:
        "logs/{study}/export_model.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} export_model {threads} {wildcards.study:q} 2> {log:q}"


rule write_report:
    """Also publishes figures/, export/tables.docx, export/supplement.docx and provenance.json."""
    input:
        results=inputs_of("write_report"),
    output:
        page=update(report("results/{study}/report.html", category="{study}")),
    log:
        "logs/{study}/write_report.log",
    conda:
        ENVIRONMENT
    threads: WIDE
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        run=RUN,
    shell:
        "{params.run:q} write_report {threads} {wildcards.study:q} 2> {log:q}"


rule published_file:
    """Lets any published file be asked for by name, such as results/walnut/model.json.

    They are not outputs of their own rules, because a repeated study has them in a folder for each of its parts.
    """
    input:
        stage=publisher,
    output:
        "results/{study}/{file}",
    wildcard_constraints:
        file=studies.published_pattern,
    localrule: True


rule write_index:
    """One page that links every study's report."""
    input:
        reports=every_report,
    output:
        page=update("results/index.html"),
    log:
        "logs/write_index.log",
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
        "{params.run:q} write_index {threads} 2> {log:q}"


rule write_replication:
    """The papers' figures beside ours."""
    input:
        reports=every_report,
        template=ancient("docs/templates/replication.md"),
    output:
        page=update("docs/replication.md"),
    log:
        "logs/write_replication.log",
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
        "{params.run:q} write_replication {threads} 2> {log:q}"
