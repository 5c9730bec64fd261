"""Figures at journal column widths, in colors that color-blind readers can tell apart."""
