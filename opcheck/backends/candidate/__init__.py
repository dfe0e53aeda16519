"""A kernel file that answers to a reference file: how it is called, what it runs, and where it departs."""
