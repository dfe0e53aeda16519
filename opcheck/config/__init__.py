"""A project's settings, from opcheck.toml or pyproject.toml. Imported only where there is one."""
