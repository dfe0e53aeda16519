"""`make bench`. A section is a module with `rows()`, named in `SECTIONS` in `__main__.py`."""
