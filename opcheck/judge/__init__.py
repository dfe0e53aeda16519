"""Verdicts on one case and what a kernel did with it. No I/O happens here."""
