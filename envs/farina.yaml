# For `snakemake --sdm conda`. Farina itself comes from the installation that starts the run.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - chardet==7.8.0
      - clevercsv==0.8.5
      - deap==1.4.4
      - filelock==4.7.0
      - jinja2==3.1.6
      - llvmlite==0.50.0
      - matplotlib==3.11.2
      - moocore==0.3.2
      - numba==0.68.1
      - numpy==2.4.6
      - pandas==3.1.2
      - pandera==0.37.1
      - pillow==13.0.0
      - platformdirs==4.16.0
      - pydantic==2.14.4
      - python-calamine==0.12.0
      - python-docx==1.2.0
      - pyyaml==6.0.5
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - simpleeval==1.0.8
      - threadpoolctl==3.8.0
      - xlsxwriter==3.3.8
