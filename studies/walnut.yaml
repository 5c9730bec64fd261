title: Drying-assisted walnut breaking
description: >-
  The method of "Artificial Neural Network Modeling and Genetic Algorithm Multiobjective Optimization of Process of
  Drying-Assisted Walnut Breaking", at its full size, on 192 simulated runs. The confirmation run is the paper's
  measured one, so it compares a simulation with real nuts.

table: data/raw/simulated/walnut_simulated.csv
simulated: true
inputs: [temperature, air_velocity, moisture, direction]
outputs: [drying_time, energy, high_kernel_rate, whole_kernel_rate, shell_breaking_rate]
columns:
  temperature: {unit: °C}
  air_velocity: {unit: m/s}
  moisture: {unit: "%"}
  direction: {levels: [sutural, longitudinal, vertical]}
  drying_time: {unit: min, min: 0}
  energy: {unit: MJ/kg, min: 0}
  high_kernel_rate: {unit: "%", min: 0, max: 100}
  whole_kernel_rate: {unit: "%", min: 0, max: 100}
  shell_breaking_rate: {unit: "%", min: 0, max: 100}

# The paper's 154 training rows, of which 24 stop training and choose the network.
split: {train: 130, validation: 24, test: 38}
training: {algorithm: lm}
sweep:
  rules_of_thumb: true
  activations: [tansig, logsig]
  restarts: 10
  judge_by: mean
initial_weights: {limit: 3, population: 200, generations: 1000, crossover_rate: 0.9, mutation_rate: 0.1}

goals:
  drying_time: minimize
  energy: minimize
  high_kernel_rate: maximize
  whole_kernel_rate: maximize
  shell_breaking_rate: maximize
optimize:
  factors:
    temperature: {step: 0.1}
    air_velocity: {step: 0.01}
    moisture: {step: 0.1}
  population: 120
  generations: 1000
  crossover_rate: 0.9
  mutation_rate: 0.1
  front: 0.3

confirmation:
  - setting: {temperature: 54.9, air_velocity: 3.66, moisture: 10.9, direction: vertical}
    measured: {drying_time: 565, energy: 12.38, high_kernel_rate: 83.8, whole_kernel_rate: 45.2, shell_breaking_rate: 96}
