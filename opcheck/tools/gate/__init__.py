"""The pre-merge gate: known failures, coverage, regression cases and changed ops."""
