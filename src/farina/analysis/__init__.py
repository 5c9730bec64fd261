"""What is learned from a table or a fitted model: statistics, sensitivity and optimization."""
