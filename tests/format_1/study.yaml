# A study and the model.json of a simulated table, as format 1 stores them. Never regenerate these files.
table: data/raw/dough_simulated.csv
inputs: [a, c, kind, square]
outputs: [y]
derived: {square: b ^ 2}
columns:
  a: {unit: g}
  y: {min: -5}
preset: quick
split: {folds: 4}
genetic: {population: 8, generations: 2, layers: 1, units: [1, 3]}
goals: {y: maximize}
