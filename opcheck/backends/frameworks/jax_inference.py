"""`jax.eval_shape`, over symbolic lengths."""

import jax

from opcheck.backends.frameworks.framework import Build
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.declared import is_constant, symbol_values, with_symbols

EVAL_SHAPE = "eval_shape"


def eval_shape_claim(case: Case, build: Build) -> Claim:
    values = symbol_values(case.declared, case.shapes)
    # JAX takes a symbol to be at least 1, and many rules need to know that it is more.
    scope = jax.export.SymbolicScope([f"{name} >= 2" for name, value in values.items() if value >= 2])
    inputs = {}
    for key, told in with_symbols(case.declared).items():
        lengths = [0 if values.get(str(n)) == 0 else n for n in told]
        shape = jax.export.symbolic_shape(", ".join(map(str, lengths)), scope=scope)
        inputs[key] = jax.ShapeDtypeStruct(shape, case.inputs[key].dtype)
    try:
        outputs = jax.eval_shape(lambda given: build({key: given[key] for key in inputs}), inputs)
    except Exception as error:
        if is_constant(case.declared):
            raise
        # It is documented to refuse what it cannot prove for all lengths, such as that N broadcasts with 3.
        raise NotImplementedError(str(error).partition("\n")[0]) from None
    shapes = {
        key: tuple(n if isinstance(n, int) else str(n).replace("^", "**") for n in v.shape)
        for key, v in outputs.items()
    }
    return Claim(EVAL_SHAPE, shapes, is_symbolic=True)
