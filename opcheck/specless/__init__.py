"""Checking with no spec: a reference file and its example inputs stand in for one."""
