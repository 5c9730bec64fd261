title: Species and varieties of grain
description: >-
  The method of "Classification of Varieties of Grain Species by Artificial Neural Networks", on 539 simulated
  samples of 57 varieties in 5 species.

table: data/raw/simulated/grain_simulated.csv
simulated: true

# Stored in the model, so that `farina predict` takes length, width and thickness.
derived:
  diameter: (length * width * thickness) ^ (1/3)
  sphericity: 100 * diameter / length
  breadth: sqrt(width * thickness)
  volume: pi * breadth^2 * length^2 / (6 * (2 * length - breadth))
  surface: pi * breadth * length^2 / (2 * length - breadth)
  porosity: 100 * (1 - bulk_density / true_density)

inputs: &properties
  - thousand_kernel_weight
  - diameter
  - sphericity
  - volume
  - surface
  - bulk_density
  - true_density
  - porosity
  - colour_l
  - colour_a
  - colour_b
outputs: [species, variety]
columns:
  thousand_kernel_weight: {unit: g}
  length: {unit: mm}
  width: {unit: mm}
  thickness: {unit: mm}
  diameter: {unit: mm}
  sphericity: {unit: "%"}
  volume: {unit: mm³}
  surface: {unit: mm²}
  bulk_density: {unit: kg/m³}
  true_density: {unit: kg/m³}
  porosity: {unit: "%"}

# The paper's 502 training rows, of which 57 choose the network.
split: {train: 445, validation: 57, test: 37}
training: {algorithm: lm, scaling: unit, epochs: 60}
# A softmax over 57 varieties has some 70 weights per unit, so the paper's 2 to 25 units are sampled.
sweep:
  topologies: [2, 4, 7, 10, [7, 7]]
  activations: [[tansig, logsig]]
  restarts: 4

comparisons:
  - {by: species, block: block, columns: *properties, test: lsd}
