"""Finding the model: learners, sweeps, genetic searches, selection and held-out evaluation."""
