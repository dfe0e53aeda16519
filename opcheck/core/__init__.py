"""Dtypes, arrays, errors, processes, and results as plain data. Nothing here knows what an op is."""
