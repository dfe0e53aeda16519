"""Checking with no spec: what is due, measured from a reference file and its example inputs."""
