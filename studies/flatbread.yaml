title: Thermal conductivity of flat bread
description: >-
  Measured rows from "Modeling Thermal Conductivity of Iranian Flat Bread Using Artificial Neural Networks".
  The paper's inputs include two bread temperatures that it does not print; time, oven temperature and
  cultivar stand in for them, so the comparison is not like for like.

table: data/raw/flatbread.csv
inputs: [cultivar, oven_temperature, time, moisture, density]
outputs: [conductivity]
columns:
  oven_temperature: {unit: °C}
  time: {unit: min, min: 0}
  moisture: {unit: kg/kg, min: 0, max: 1}
  density: {unit: kg/m³, min: 0}
  conductivity: {unit: W/(m·K), min: 0}

# The paper holds out single rows of its baking curves, so this study does too. flatbread_curves.yaml holds out curves.
detect: {series: false}

# The paper adds rows by interpolating along time, before it splits. Done honestly, from training rows
# only, the straight lines bridge the held-out times and raise the error there. To try it:
# interpolate: {along: time, within: [cultivar, oven_temperature], step: 2}

# The paper's topologies: one layer of 4, 7, 9 or 14 units, or 3 units followed by 4 to 16.
sweep:
  topologies: [4, 7, 9, 14]
  ranges: [[[3, 3], [4, 16]]]
  restarts: 8
training:
  algorithm: bayes
  epochs: 200
