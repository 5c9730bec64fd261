# A study and the model.json of a simulated table, as format 2 stores them. Never regenerate these files.
table: data/raw/dough_simulated.csv
inputs: [a, b, c, kind]
outputs: [y]
detect: {series: false, whole_numbers: false}
exclude_rows: [3]
keep_rows: [5]
preset: quick
split: {folds: 4}
