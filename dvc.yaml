# Written by Farina from studies/ after each run. Delete this line to keep your own edits.
stages:
  simulate:
    cmd: snakemake --cores 1 simulate_tables
    deps:
    - workflow/scripts/simulate_tables.py
    - data/raw/grain_species.csv
    outs:
    - data/raw/simulated:
        persist: true
  study:
    foreach:
      extrudate:
        study: extrudate.yaml
        table: data/raw/extrudate.csv
        also: Snakefile
      farinograph:
        study: farinograph.yaml
        table: data/raw/simulated/farinograph_simulated.csv
        also: Snakefile
      flatbread:
        study: flatbread.yaml
        table: data/raw/flatbread.csv
        also: Snakefile
      flatbread_curves:
        study: flatbread_curves.yaml
        table: data/raw/flatbread.csv
        also: Snakefile
      grain:
        study: grain.yaml
        table: data/raw/simulated/grain_simulated.csv
        also: Snakefile
      walnut:
        study: walnut.yaml
        table: data/raw/simulated/walnut_simulated.csv
        also: Snakefile
    do:
      cmd: snakemake --cores all --config "study='${key}'"
      deps:
      - ${item.table}
      - ${item.also}
      - src/farina
      - workflow/scripts
      - rules
      - envs/requirements.txt
      params:
      - studies/${item.study}: null
      outs:
      - results/${key}:
          persist: true
      metrics:
      - results/${key}.metrics.json:
          persist: true
          cache: false
plots:
- results/farinograph/tables/predictions.csv:
    template: scatter
    x: measured
    y: predicted
- results/flatbread/tables/predictions.csv:
    template: scatter
    x: measured
    y: predicted
- results/flatbread_curves/tables/predictions.csv:
    template: scatter
    x: measured
    y: predicted
- results/grain/tables/predictions.csv:
    template: scatter
    x: measured
    y: predicted
- results/walnut/tables/predictions.csv:
    template: scatter
    x: measured
    y: predicted
# unedited: 5fdc813eef1a
