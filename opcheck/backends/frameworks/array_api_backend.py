"""Any namespace of the Array API standard. What is particular to one of them is in a subclass."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from opcheck.backends.base import Tensors
from opcheck.backends.frameworks import array_api
from opcheck.backends.frameworks.framework import FrameworkBackend, OpBinding, operator_of
from opcheck.cases.case import Case, case_dtype, data_keys
from opcheck.cases.layouts import LAYOUTS, View
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.spec.model import Spec

_INSPECTION = "__array_namespace_info__"
_NO_MLX_KERNEL = re.compile("Only inexact types are supported|[Nn]ot supported (for|on)|not yet supported")
_SCALARS_SINCE = "2024.12"  # the release of the standard that says what a Python number does to a complex array


def for_namespace(device: str, module: str) -> "ArrayApiBackend":
    # As an import statement would, which `replay --script` intercepts to record the calls.
    namespace = __import__(module, globals(), fromlist=["asarray"])
    if lacking := [name for name in (_INSPECTION, "asarray") if not hasattr(namespace, name)]:
        said = f"it has no {lacking[0]}, so it is no namespace of the Array API standard of 2023.12 or later"
        raise UsageError(f"--backend array-api:{module}: {said}")
    return {"mlx.core": MlxBackend}.get(module, ArrayApiBackend)(device, namespace)


class ArrayApiBackend(FrameworkBackend):
    has_gradients = False
    named_conventions: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # for each, the dtypes that follow it

    def __init__(self, device: str, namespace: Any) -> None:
        super().__init__()
        self.xp, inspection = namespace, getattr(namespace, _INSPECTION)()
        version, home = getattr(namespace, "__version__", ""), getattr(namespace, "__file__", None)
        self.info = BackendInfo(f"array-api:{namespace.__name__}", version, device, home and str(Path(home).parent))
        self._host, self._device = inspection.default_device(), self._find_device(inspection, device)
        self._data_types = self._find_data_types(inspection)
        self.dtypes = tuple(name for name in dtypes.ALL if name in self._data_types)
        self._output_dtypes = array_api.output_dtypes(*self._default_integers(inspection))

    def _find_device(self, inspection: Any, device: str) -> Any:
        """The standard gives devices no names, so they go by their place in the namespace's list."""
        listed, (kind, _, number) = inspection.devices(), device.partition(":")
        if device == "cpu":
            return inspection.default_device()
        if kind == "device" and number.isdecimal() and int(number) < len(listed):
            return listed[int(number)]
        choices = ", ".join(f"device:{place} for {one}" for place, one in enumerate(listed))
        raise UsageError(f"--device {device}: {self.xp.__name__} takes cpu for its default device, or {choices}")

    def _creation_device(self) -> Any:
        return None if self.info.device == "cpu" else self._device

    def _find_data_types(self, inspection: Any) -> dict[str, Any]:
        return dict(inspection.dtypes(device=self._device))

    def _default_integers(self, inspection: Any) -> tuple[str, str]:
        """The dtypes of sums and of indices."""
        defaults = inspection.default_dtypes(device=self._device)
        return self._name_of(defaults["integral"]), self._name_of(defaults["indexing"])

    def _name_of(self, data_type: Any) -> str:
        return next(name for name, one in self._data_types.items() if one == data_type)

    def bind(self, spec: Spec) -> OpBinding:
        binding = array_api.ArrayApi(self.xp, self._data_types, self._creation_device()).bind(spec)
        binding = binding.with_rules(spec, self._output_dtypes, self.named_conventions)
        if not binding.function or not (name := operator_of(spec)):
            return binding
        required = array_api.required_dtypes(binding.name)
        table = {pair: to for pair, to in array_api.promotions(self._data_types).items() if to in required}
        if getattr(self.xp, "__array_api_version__", "") < _SCALARS_SINCE:
            return replace(binding, promotions=table)
        return binding.with_operator(name, table)

    def support(self, spec: Spec) -> Support:
        return replace(super().support(spec), declines_by_dtype=False)  # the standard has only part of some ops

    def forward(self, spec: Spec, case: Case, tensors: Tensors) -> dict[str, Any]:
        if case.scalars and any(array.dtype == np.bool_ for array in case.inputs.values()):
            raise NotImplementedError("the standard has no arithmetic of booleans with Python integers")
        try:
            return self._computed(super().forward(spec, case, tensors))
        except Exception as error:
            required = array_api.required_dtypes(self._bindings[spec.op].name, case.attrs.values())
            given = {dtype_name(case.inputs[key]) for key in data_keys(spec, case) if key not in case.scalars}
            given = given or {case_dtype(spec, case)}
            if beyond := sorted(given.difference(required)):
                raise NotImplementedError(f"refused {beyond[0]}, which the standard does not ask for here") from error
            raise

    def _computed(self, outputs: dict[str, Any]) -> dict[str, Any]:
        """Where a lazy namespace evaluates its results."""
        return outputs

    def tensor(self, array: Array) -> Any:
        return self.xp.asarray(array, dtype=self._data_type_of(array), device=self._device)

    def _data_type_of(self, array: Array) -> Any:
        if (name := dtype_name(array)) not in self._data_types:
            raise NotImplementedError(f"the namespace has no {name}")
        return self._data_types[name]

    def array(self, tensor: Any) -> Array:
        if not hasattr(tensor, "__dlpack__"):
            return super().array(tensor)
        return np.from_dlpack(tensor if self.info.device == "cpu" else tensor.to_device(self._host))

    def overlap(self, one: Any, other: Any) -> bool:
        return False  # the standard lets any function return a view


class MlxBackend(ArrayApiBackend):
    """MLX is lazy, has 16-bit floats and strided arrays, and takes its device from a setting."""

    layouts = LAYOUTS
    keeps_state = False
    named_conventions: ClassVar[Mapping[str, tuple[str, ...]]] = {"floor-of-quotient": dtypes.FLOATS}

    def _find_device(self, inspection: Any, device: str) -> Any:
        kinds = {"cpu": self.xp.cpu, "gpu": self.xp.gpu}
        if device not in kinds or not self.xp.is_available(self.xp.Device(kinds[device])):
            present = [name for name, kind in kinds.items() if self.xp.is_available(self.xp.Device(kind))]
            raise UsageError(f"--device {device}: this MLX has only {', '.join(present)}")
        self.xp.set_default_device(kinds[device])
        return self.xp.default_device()

    def _creation_device(self) -> Any:
        return None

    def _find_data_types(self, inspection: Any) -> dict[str, Any]:
        return super()._find_data_types(inspection) | {"float16": self.xp.float16, "bfloat16": self.xp.bfloat16}

    def _default_integers(self, inspection: Any) -> tuple[str, str]:
        return super()._default_integers(inspection)[0], "uint32"  # as each function's documentation says

    def is_unsupported(self, error: Exception) -> bool:
        return super().is_unsupported(error) or bool(_NO_MLX_KERNEL.search(str(error)))

    def _computed(self, outputs: dict[str, Any]) -> dict[str, Any]:
        self.xp.eval(outputs)
        return outputs

    def tensor(self, array: Array) -> Any:
        if dtype_name(array) == "bfloat16":
            return self.xp.array(array.view(np.uint16)).view(self.xp.bfloat16)
        return self.xp.array(array, self._data_type_of(array))

    def view(self, storage: Any, view: View) -> Any:
        return self.xp.as_strided(storage, view.shape, view.strides, view.offset)

    def array(self, tensor: Any) -> Array:
        if getattr(tensor, "dtype", None) == self.xp.bfloat16:
            return np.array(tensor.view(self.xp.uint16)).view(NUMPY_DTYPES["bfloat16"])
        return np.array(tensor)
