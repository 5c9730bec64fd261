"""Curves over time: their equations, how their rate depends on the conditions, and the time to a limit."""
