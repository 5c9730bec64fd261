rule export_model:
    """-> export/model.py, model.m, model.xlsx, equations.txt"""
    input:
        jobs=before("export_model"),
    output:
        done=stamp("export_model"),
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
        "{params.run} export_model {threads} {wildcards.study:q} 2> {log:q}"


rule write_report:
    """-> report.html, figures/, export/tables.docx, provenance.json"""
    input:
        jobs=before("write_report"),
        verdict=schedule.verdict("{study}"),
    output:
        done=stamp("write_report"),
        page=report("results/{study}/report.html", category="{study}"),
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
        "{params.run} write_report {threads} {wildcards.study:q} 2> {log:q}"


rule write_index:
    """-> results/index.html"""
    input:
        reports=schedule.everywhere("write_report"),
    output:
        done=touch(schedule.page_stamp("write_index")),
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
        "{params.run} write_index {threads} 2> {log:q}"


rule write_replication:
    """-> docs/replication.md"""
    input:
        reports=schedule.everywhere("write_report"),
    output:
        done=touch(schedule.page_stamp("write_replication")),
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
        "{params.run} write_replication {threads} 2> {log:q}"
