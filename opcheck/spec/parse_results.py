"""What a spec says of each output: its shape, its dtype and its accuracy."""

from dataclasses import replace

from opcheck.core import dtypes
from opcheck.spec.entry import Entry
from opcheck.spec.fields import (
    read_expression,
    read_flag,
)
from opcheck.spec.records import MODELS, Accuracy, Output
from opcheck.spec.value_functions import DTYPE_FUNCTIONS
from opcheck.spec.yaml_nodes import Node

_ACCURACY_KEYS = {
    "copy": ("alternatives",),
    "exact": ("alternatives",),
    "arithmetic": ("ulps", "scale", "intermediates", "componentwise"),
    "function": ("scale", "intermediates", "underflows", "componentwise"),
    "formula": ("scale", "length", "intermediates", "underflows", "componentwise"),
    "sum": ("length", "componentwise"),
    "fft": ("axes",),
}
_VECTOR_AXES = {"rows": -1, "columns": -2}


def read_output(entry: Entry, name: str) -> Output:
    shape, dtype, accuracy, stored, unjudged = (
        _for_output(entry, key, name) for key in ("shape", "out_dtype", "accuracy", "stored", "unjudged")
    )
    if shape is None and "shape" in entry.keys:
        raise entry.keys["shape"].error(f"no shape is given for the output '{name}'")
    up_to, vectors = "", "rows"
    for word in ("sign", "phase"):
        if node := _for_output(entry, f"up_to_{word}", name):
            up_to, vectors = word, node.word("kind of vector", _VECTOR_AXES)
    return Output(
        up_to=up_to,
        vector_axis=_VECTOR_AXES[vectors],
        name=name,
        shape=entry.of_shapes(shape) if shape else None,
        is_list=entry.outputs[name],
        auxiliary=name in entry.listed("intermediate", "output", entry.outputs),
        dtype=read_expression(dtype, [*entry.arguments, *dtypes.KNOWN], DTYPE_FUNCTIONS) if dtype else None,
        accuracy=replace(
            _accuracy(entry, accuracy) if accuracy else Accuracy(), stored=entry.of_values(stored) if stored else None
        ),
        unjudged=entry.of_values(unjudged) if unjudged else None,
    )


def _for_output(entry: Entry, key: str, name: str) -> Node | None:
    """A key's value is either for every output, or a mapping from outputs' names."""
    node = entry.keys.get(key)
    if node is None or not node.is_mapping:
        return node
    if key == "accuracy" and not set(node.mapping()) & set(entry.outputs):
        return node
    return node.mapping("output", entry.outputs).get(name)


def _accuracy(entry: Entry, node: Node) -> Accuracy:
    if not node.is_mapping:
        return Accuracy(node.word("accuracy model", MODELS))
    given = node.mapping("key", {"model", *(key for keys in _ACCURACY_KEYS.values() for key in keys)})
    model = given["model"].word("accuracy model", MODELS) if "model" in given else "formula"
    keys = node.mapping(f"key of the model {model}:", ("model", *_ACCURACY_KEYS[model]))
    intermediates = keys["intermediates"].items() if "intermediates" in keys else []
    return Accuracy(
        model=model,
        scale=entry.of_values(keys["scale"]) if "scale" in keys else None,
        ulps=entry.of_values(keys["ulps"]) if "ulps" in keys else None,
        length=entry.of_shapes(keys["length"]) if "length" in keys else None,
        axes=entry.of_shapes(keys["axes"]) if "axes" in keys else None,
        intermediates=tuple(map(entry.of_values, intermediates)),
        alternatives=entry.of_values(keys["alternatives"]) if "alternatives" in keys else None,
        underflows=read_flag(keys.get("underflows")),
        componentwise=read_flag(keys.get("componentwise")),
    )
