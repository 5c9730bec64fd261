title: Farinograph properties of wheat-flour dough
description: The method of Abbasi et al. (2015), at its full size, on 100 simulated flours.

table: data/raw/simulated/farinograph_simulated.csv
simulated: true
inputs: [protein, ash, wet_gluten, gluten_index, sedimentation, falling_number, particle_size_index]
outputs: [water_absorption, development_time, stability, degree_of_softening, quality_number]
columns:
  protein: {unit: "%"}
  ash: {unit: "%"}
  wet_gluten: {unit: "%"}
  sedimentation: {unit: mL}
  falling_number: {unit: s}
  water_absorption: {unit: "%"}
  development_time: {unit: min, min: 0}
  stability: {unit: min, min: 0}
  degree_of_softening: {unit: FU, min: 0}

split: {train: 0.65, validation: 0.15, test: 0.20}
training: {algorithm: momentum, step: 1, output_step: 0.1, momentum: 0.7, epochs: 10000, patience: 100}

# 462 topologies, then step and momentum on the winner. Validation rows choose, never the test rows.
sweep:
  ranges: [[[1, 21]], [[1, 21], [1, 21]]]
  restarts: 10
  steps: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
  momenta: [0.5, 0.6, 0.7, 0.8, 0.9, 1.0]

genetic:
  layers: 2
  units: [1, 21]
  population: 200
  generations: 100
  selection: rank_roulette
  crossover: one_point
  crossover_rate: 0.9
  mutation: uniform
  mutation_rate: 0.01
