"""What running a reference shows of it: whether it is random, what it writes to, and which inputs have a structure."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.family.outline import identifier
from opcheck.cases.family.trying import own_inputs
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, plain
from opcheck.core.errors import OutsideDomainError, UsageError
from opcheck.spec.example import Example
from opcheck.spec.loaded_example import Arrays, Attrs, LoadedExample, as_array, is_torch_tensor
from opcheck.spec.reference_file import generator_states, seed_everything

_ENOUGH_TO_TELL = 16  # elements


def _returned(loaded: LoadedExample, inputs: Arrays, attrs: Attrs) -> tuple[list[bytes], bool]:
    """The bytes of its results and of its inputs afterwards, and whether it drew random numbers."""
    loaded.targets.at(attrs)
    before = generator_states()
    results, tensors = loaded.run(inputs, attrs)
    arrays = (np.asarray(one) if (array := as_array(one)) is None else array for one in (*results, *tensors.values()))
    return [array.tobytes() for array in arrays], generator_states() != before


def made_repeatable(loaded: LoadedExample, inputs: Arrays, attrs: Attrs) -> Example:
    """A module stays in training mode, as it is built, unless only that makes it random. Else every call is seeded."""
    example = loaded.example
    variants = [example, *[replace(example, eval_mode=True)] * example.is_module, replace(example, is_random=True)]
    for loaded.example in variants:
        if loaded.example.is_random and hasattr(target := loaded.targets.at(attrs), "train"):
            target.train()  # an instance has been put in eval mode
        seed_everything(1)
        first, draws = _returned(loaded, inputs, attrs)
        if (loaded.example.is_random or not draws) and _returned(loaded, inputs, attrs)[0] == first:
            return loaded.example
    cause = "two calls with the same inputs and seeds differ; such a random reference cannot be compared with"
    raise UsageError(f"{example.path}: {cause}")


def memory_effects(loaded: LoadedExample, inputs: Arrays, attrs: Attrs) -> tuple[list[str], list[str], bool]:
    """The inputs that the reference changes, those of which it returns a view, and whether two results overlap."""
    results, after = loaded.run(inputs, attrs)
    changed = [key for key, array in inputs.items() if np.asarray(as_array(after[key])).tobytes() != array.tobytes()]
    changed += [key for key in inputs if key not in changed and getattr(after[key], "_version", 0) > 0]
    aliased = [key for key in inputs if any(_share_memory(after[key], result) for result in results)]
    return changed, aliased, any(_share_memory(*pair) for pair in itertools.combinations(results, 2))


def with_writes(loaded: LoadedExample, inputs: Arrays, attrs: Attrs) -> tuple[Example, str | None]:
    """With the inputs that the reference changes; and the input, if any, of which it returns a view."""
    changed, aliased, _ = memory_effects(loaded, inputs, attrs)
    written = tuple(key for key in changed if key not in aliased)
    return replace(loaded.example, written=written, overwritten=tuple(changed)), next(iter(aliased), None)


def _share_memory(given: Any, result: Any) -> bool:
    if is_torch_tensor(given) and is_torch_tensor(result):
        return bool(given.numel() and given.untyped_storage().data_ptr() == result.untyped_storage().data_ptr())
    return isinstance(result, np.ndarray) and np.may_share_memory(given, result)


def with_parameters(loaded: LoadedExample, attrs: Attrs) -> Example:
    example, labels = loaded.example, dict[str, str]()
    for name, parameter in loaded.targets.at(attrs).named_parameters() if example.is_module else ():
        if parameter.itemsize > 1 and (parameter.is_floating_point() or parameter.is_complex()):
            labels[identifier(name, [*example.positional, *example.arguments, *labels])] = name
            if example.dtype not in dtypes.INEXACT:  # as in an embedding, whose input is integers
                example = replace(example, dtype=str(parameter.dtype).removeprefix("torch."))
    return replace(example, parameters=labels)


def structured_inputs(loaded: LoadedExample) -> tuple[str, ...]:
    """Those that no seed changes though it changes others, or that are smooth, normalised or full of repeats."""
    first, second = (own_inputs(loaded, loaded.example.usual, seed) for seed in (0, 1))
    fixed = [name for name, array in first.items() if array.tobytes() == second[name].tobytes()]
    return tuple(
        name
        for name, array in first.items()
        if name not in loaded.example.held
        if (name in fixed and len(fixed) < len(first)) or _has_pattern(loaded.example.inputs[name], array)
    )


def _has_pattern(dtype: str, array: Array) -> bool:
    if dtype not in dtypes.FLOATS or array.size < _ENOUGH_TO_TELL:
        return False
    values = plain(array).astype(np.float64)
    sums = (values.sum(-1), (values * values).sum(-1))
    is_normalised = values.ndim > 1 and any(np.allclose(one, 1, atol=0.02) for one in sums)
    has_repeats = dtype not in dtypes.HALVES and len(np.unique(values)) < 0.7 * values.size
    is_smooth = values.size >= 4 * _ENOUGH_TO_TELL and np.diff(values.ravel()).std() < 0.8 * values.std()
    return bool(is_normalised or has_repeats or is_smooth or (values == 0).mean() > 0.3)


def is_constant(loaded: LoadedExample, attrs: Attrs) -> bool:
    """Whether every element of its results is one number, for two draws of the inputs."""
    try:
        draws = [loaded.results(own_inputs(loaded, loaded.example.usual, seed), attrs) for seed in (0, 1)]
    except OutsideDomainError:  # its own indices do not fit these sizes
        return False
    values = np.concatenate([plain(array).ravel() * 1.0 for results in draws for array in results])
    return bool(values.size > 2 * _ENOUGH_TO_TELL and (values == values[0]).all())


def needs_own_values(loaded: LoadedExample, inputs: Arrays, attrs: Attrs) -> bool:
    example, rng = loaded.example, np.random.default_rng(0)
    floats = [key for key in inputs if example.inputs[key] in dtypes.FLOATS and key not in example.held]
    signed = {key: cast(rng.standard_normal(inputs[key].shape), example.inputs[key]) for key in floats}
    try:
        return any(
            np.isfinite(plain(one)).mean() < 0.9 for one in loaded.results({**inputs, **signed}, attrs) if one.size
        )
    except OutsideDomainError:
        return True
