# Every study in studies/, from its table to its report.
#
#   snakemake --cores 8                        everything
#   snakemake --cores 8 --config study=walnut  one study
#   snakemake --cores 8 results/walnut/model.json
#   snakemake --cores 8 models                 stop early: validation, models, metrics or optima
from snakemake.utils import min_version

min_version("9.0")


include: "rules/common.smk"
include: "rules/tables.smk"
include: "rules/search.smk"
include: "rules/analysis.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        studies.pages,
        studies.everywhere("write_report"),


rule validation:
    input:
        studies.everywhere("validate_table"),


rule models:
    input:
        studies.everywhere("select_model"),


rule metrics:
    input:
        studies.everywhere("evaluate_models"),


rule optima:
    input:
        studies.everywhere("optimize_process"),


onsuccess:
    print(studies.headlines())
