"""Studies as files: where results lie, when they are fresh, and how jobs, runs and audits proceed."""
