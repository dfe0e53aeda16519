"""A case as a Python script that needs only the framework."""
