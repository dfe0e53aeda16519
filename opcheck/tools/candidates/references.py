"""The `reference` that the Python API is given, as a file to read."""

import inspect
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from opcheck.core.errors import UsageError
from opcheck.core.source_files import defined_names
from opcheck.spec.example import Reading

_LOADER = """{}import pickle
from pathlib import Path

reference, inputs = pickle.loads(Path(__file__).with_suffix(".pickle").read_bytes())
"""


@contextmanager
def reading_of(
    reference: Any,
    name: str = "",
    inputs: Sequence[Any] | None = None,
    set: Mapping[str, Any] | None = None,
    hold: str | Sequence[str] = (),
    fixed_shapes: bool = False,
) -> Iterator[Reading]:
    """`name` chooses among the functions of a file that has one of that name."""
    held = tuple(hold.split(",") if isinstance(hold, str) else hold)
    with tempfile.TemporaryDirectory(prefix="opcheck-") as folder:
        if isinstance(reference, str | os.PathLike) and inputs is None:
            path = Path(reference)
        elif callable(reference) and inputs is not None:
            path = _written(reference, inputs, Path(folder))
        elif inspect.isfunction(reference) or inspect.isclass(reference):
            path, name = Path(inspect.getsourcefile(reference) or ""), reference.__name__
        else:
            raise UsageError("`reference` is a file with get_inputs(), or a function or module with `inputs`")
        is_defined = path.is_file() and name in defined_names(path)
        yield Reading(path, name if is_defined else None, (), dict(set or {}), held, fixed_shapes)


def _written(reference: Any, inputs: Sequence[Any], folder: Path) -> Path:
    import cloudpickle

    from opcheck.backends.held import by_value

    try:
        with by_value([reference]):
            (folder / "reference.pickle").write_bytes(cloudpickle.dumps((reference, list(inputs))))
    except Exception as error:
        raise UsageError(f"the reference cannot be sent to a new process ({error}); give a file") from None
    uses_torch = any(type(one).__module__.startswith("torch") for one in inputs)
    (folder / "reference.py").write_text(_LOADER.format("import torch\n" * uses_torch))
    return folder / "reference.py"
