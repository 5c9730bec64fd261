title: Antioxidant activity of stored corn and ginger extrudates
description: >-
  Measured rows from "Physicochemical Changes and Antioxidant Activity Prediction Model of Corn/Ginger-Based
  Extrudates during a Long Term Storage".

table: data/raw/extrudate.csv
inputs: [hardness, crispness]
outputs: [aoa]
columns:
  temperature: {unit: °C}
  hardness: {unit: N}
  crispness: {unit: peaks}
  aoa: {unit: "%", min: 0, max: 100}

# At each storage temperature, from hardness alone and from crispness alone.
repeat:
  by: temperature
  inputs: {hardness: [hardness], crispness: [crispness]}

split: {train: 10, validation: 3, test: 3}
training: {algorithm: lm, goal: 0.001}
sweep:
  topologies: [1, 2, 4, 6, 8, 10, [1, 1], [2, 2], [4, 4], [6, 6], [8, 8], [10, 10]]

trends:
  - x: month
    y: [hardness, crispness, aoa]
    degree: 2
    by: temperature
    sd: {hardness: hardness_sd, crispness: crispness_sd, aoa: aoa_sd}
  - {x: hardness, y: aoa, by: temperature, sd: {aoa: aoa_sd}}
  - {x: crispness, y: aoa, by: temperature, sd: {aoa: aoa_sd}}

# How long until the activity has fallen to 20%?
curves:
  time: month
  conditions: temperature
  limits: {aoa: 20}
