"""Keeps the released path of `lint_paths`."""
