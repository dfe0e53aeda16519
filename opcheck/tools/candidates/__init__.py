"""Judges many candidates against one reference file, whose cases and expected values are made once."""
