"""The flat fields under which `Spec` was released in `opcheck.plugin`. opcheck's own code uses the records."""

from dataclasses import replace
from functools import wraps
from operator import attrgetter
from typing import Any, TypeVar

T = TypeVar("T")

_PLACES = {
    "signature": "prototype.text",
    **{name: f"prototype.{name}" for name in ("inputs", "attrs", "outputs")},
    "dtypes": "dtype_rules.checked",
    "reference": "definition.reference",
    "framework_dtypes": "dtype_rules.framework_only",
    "on_request": "dtype_rules.on_request",
    **{name: f"prototype.{name}" for name in ("inplace", "view")},
    **{name: f"definition.{name}" for name in ("conventions", "verify", "precise")},
    **{name: f"shape_rules.{name}" for name in ("elementwise", "broadcast", "let", "requires", "unspecified")},
    **{name: f"shape_rules.{name}" for name in ("may_refuse", "lod")},
    **{name: f"gradient.{name}" for name in ("backward", "kinks", "singular", "cancelling_terms")},
    "gradient_floor": "gradient.floor",
    **{name: f"compatibility.{name}" for name in ("aliases", "registry_name", "legacy_names", "extra", "versions")},
    "kernels": "compatibility.kernels",
}


def with_released_fields(spec_class: type[T]) -> type[T]:
    """Each can be read, and given by name to the constructor or to `dataclasses.replace`."""
    construct = spec_class.__init__

    @wraps(construct)
    def construct_from_either(self: T, *given: Any, **named: Any) -> None:
        flat = {_PLACES[name]: named.pop(name) for name in named.keys() & _PLACES.keys()}
        construct(self, *given, **named)
        for place, value in flat.items():
            record, field = place.split(".")
            object.__setattr__(self, record, replace(getattr(self, record), **{field: value}))

    spec_class.__init__ = construct_from_either  # type: ignore[assignment]
    for name, place in _PLACES.items():
        if not hasattr(spec_class, name):
            setattr(spec_class, name, property(attrgetter(place)))
    return spec_class
