"""Does in a host what each candidate's process would otherwise do again."""

from importlib import import_module

from opcheck.spec.example import Example
from opcheck.spec.loaded_example import LoadedExample

_OF_TORCH = ("backends.framework_file", "backends.candidate.activity", "backends.candidate.departure")


def preload(example: Example) -> None:
    for name in ("backends.candidate.binding", "backends.large_call", *_OF_TORCH * (example.framework == "torch")):
        import_module(f"opcheck.{name}")
    LoadedExample.of(example)
