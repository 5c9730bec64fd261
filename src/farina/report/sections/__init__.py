"""The report's sections. Each yields its blocks, and nothing if it does not apply."""
