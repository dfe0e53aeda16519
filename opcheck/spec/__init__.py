"""Spec files, read into typed and frozen specs, and the rules that they state."""
