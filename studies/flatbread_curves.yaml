title: Thermal conductivity of flat bread, for a new baking curve
description: >-
  The rows and the networks of the flatbread study, judged on whole curves: each cultivar at each oven temperature is
  predicted from the other curves.

table: data/raw/flatbread.csv
inputs: [cultivar, oven_temperature, time, moisture, density]
outputs: [conductivity]
columns:
  oven_temperature: {unit: °C}
  time: {unit: min, min: 0}
  moisture: {unit: kg/kg, min: 0, max: 1}
  density: {unit: kg/m³, min: 0}
  conductivity: {unit: W/(m·K), min: 0}

series: time

sweep:
  topologies: [4, 7, 9, 14]
  ranges: [[[3, 3], [4, 16]]]
  restarts: 8
training:
  algorithm: bayes
  epochs: 200
