"""Equations over time, and how they are fitted: to one curve, or to many that differ in their speed."""
