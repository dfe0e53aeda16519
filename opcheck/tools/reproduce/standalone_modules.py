# mypy: allow-untyped-defs, allow-untyped-calls
"""Functions that are copied into a script for `--reference`, each with those of opcheck's that it uses."""

import ast
import os
import sys
import types

from opcheck.backends.candidate.twins import paired
from opcheck.core.torch_tensors import with_state
from opcheck.spec.reference_file import seed_everything

BUILT = {}  # type: ignore[var-annotated]


def load_reference(path, settings):
    """`settings` replace top-level variables, and those that are derived from them follow."""
    sys.path.append(os.path.dirname(path))
    module = sys.modules["reference"] = types.ModuleType("reference")
    module.__file__ = path
    with open(path, "rb") as file:
        statements = ast.parse(file.read()).body
    for statement in statements:
        exec(compile(ast.Module([statement], []), path, "exec"), vars(module))
        vars(module).update(settings)
    return module


def constructed(reference, kind, changes):
    """From the reference's `get_init_inputs()`, with the changes by position or by name."""
    if not isinstance(kind, type):
        return kind
    seed_everything(0)
    given = (reference.get_init_inputs() if hasattr(reference, "get_init_inputs") else None) or []
    arguments, named = ([], dict(given)) if isinstance(given, dict) else (list(given), {})
    for place, value in changes.items():
        (named if isinstance(place, str) else arguments)[place] = value
    seed_everything(0)
    return kind(*arguments, **named)


def build(reference, kind, like=None, changes=(), training=True):
    """The candidate's module, with the parameters of the reference's. Each is built once, so its state lasts."""
    if (key := repr(changes)) not in BUILT:
        module = constructed(reference, kind, dict(changes))
        names = paired(constructed(reference, like, dict(changes)), module) if like is not None else {}
        BUILT[key] = module if training else module.eval(), names
    return BUILT[key]


def call_module(built, arguments, named, parameters, dtype):
    """`parameters` go by the reference's names, and replace the module's own for this call."""
    module, names = built
    return with_state(module, {names[k]: v for k, v in parameters.items() if k in names}, arguments, named, dtype)


def with_written(returned, written, count):
    """The `count` results of a call that also writes to its inputs: what it returns, then those inputs."""
    results = [] if returned is None else list(returned) if isinstance(returned, (list, tuple)) else [returned]
    results = (results if count > len(written) else []) + written
    return results[0] if len(results) == 1 else tuple(results)
