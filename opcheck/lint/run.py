"""`lint_paths` is public under this path."""

from opcheck.tools.lint.run import lint_paths

__all__ = ["lint_paths"]
